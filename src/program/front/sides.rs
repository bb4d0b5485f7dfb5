//! nvcc reads a file twice, with `__CUDA_ARCH__` defined only for the device. This joins the two readings.

use std::rc::Rc;

use super::ast::{Declaration, Expr, ExprKind, Flag, Function, Item, Path, Stmt, StmtKind, Unit};

fn runs_on_host(function: &Function) -> bool {
    let has = |flag| function.specifiers.has(flag);
    function.line > 0 && !has(Flag::Global) && (has(Flag::Host) || !has(Flag::Device))
}

/// Everything comes from the device's reading, except what the host runs.
pub fn join(host: Unit, mut device: Unit) -> Unit {
    device.items.retain(|item| match &item.declaration {
        Declaration::Function(function) => {
            !runs_on_host(function)
                || function.specifiers.has(Flag::Device)
                || function.specifiers.has(Flag::Constexpr)
        }
        _ => true,
    });
    for item in host
        .items
        .into_iter()
        .filter(|item| item.tokens.is_empty() || host.tokens[item.tokens.start].line > 0)
    {
        match item.declaration {
            Declaration::Function(function) if runs_on_host(&function) => add_function(&mut device, function),
            Declaration::Function(_) => {}
            _ if device.items.iter().any(|known| known.names == item.names) => {}
            declaration => device.items.push(Item { declaration, tokens: 0..0, names: item.names }),
        }
    }
    let is_declared_for_device = |name: &super::Name| device.undeclared.iter().all(|(own, _)| own != name);
    let undeclared = host.undeclared.into_iter().filter(|(name, _)| !is_declared_for_device(name)).collect();
    Unit { undeclared, ..device }
}

/// A function for both sides gets both bodies, and chooses when it runs.
fn add_function(device: &mut Unit, mut host: Rc<Function>) {
    let twin = device.items.iter_mut().find_map(|item| match &mut item.declaration {
        Declaration::Function(own) if own.line == host.line && own.name == host.name => Rc::get_mut(own),
        _ => None,
    });
    let Some(twin) = twin else {
        return device.items.push(Item {
            declaration: Declaration::Function(host),
            tokens: 0..0,
            names: Vec::new(),
        });
    };
    if !twin.specifiers.has(Flag::Constexpr)
        && let (Some(own), Some(theirs)) =
            (twin.body.take(), Rc::get_mut(&mut host).and_then(|host| host.body.take()))
    {
        let block = |body| Box::new(Stmt { kind: StmtKind::Block(body), line: 0 });
        let callee = Expr { kind: ExprKind::Name(Path::plain("__on_device".into())), line: 0 };
        let test = Expr { kind: ExprKind::Call(Box::new(callee), Vec::new()), line: 0 };
        twin.body = Some(vec![Stmt {
            kind: StmtKind::If { test, yes: block(own), no: Some(block(theirs)), is_constexpr: false },
            line: 0,
        }]);
    }
}

//! The machine's functions and globals: which declarations share one, and how each gets its body or its value.

use std::collections::{HashMap, HashSet};

use super::prelude::*;
use crate::language::tree::Function;

/// When a global gets its value. The earlier ones come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Constant,
    /// The library's and the templates' variables, in the order of their declarations.
    OnDemand(VariableId),
    InOrder,
}

#[derive(Clone, Default)]
pub enum Stage {
    #[default]
    Wanted,
    Open,
    Checked(Arc<Function>),
}

/// A function of the machine's. The declarations of one function in several units share it.
#[derive(Clone, Default)]
pub struct Routine {
    function: Option<FunctionId>,
    pub stage: Stage,
    /// The line of the program that first needed it, and through how many templates.
    needed_on: Span,
    pub depth: usize,
}

#[derive(Clone, Default)]
pub struct Linker {
    pub has_several_units: bool,
    /// The program's own functions, which are checked even if nothing calls them.
    pub optional: Vec<FunctionId>,
    pub globals: HashMap<String, usize>,
    /// Globals that are declared, but not defined.
    pub undefined: HashSet<usize>,
    pub dynamic_shared: Option<usize>,
    /// The type of each `extern __shared__` array, by its namespace and name.
    pub dynamic_shared_types: HashMap<(ScopeId, Name), Ty>,
    pub type_numbers: HashMap<String, u64>,
    /// By class, and whether it is the host's.
    pub tables: HashMap<(String, bool), usize>,
    pub routines: Vec<Routine>,
    routines_by_name: HashMap<String, usize>,
    /// By the routine that each passes its call to.
    host_addresses: HashMap<usize, usize>,
    /// The functions that only one unit may define.
    defined: HashSet<String>,
    /// What sets up each global, in the order in which it was checked.
    pub setups: Vec<(usize, Phase, Expr)>,
}

impl Checker {
    /// Routine 0 starts the program.
    pub fn reserve_start(&mut self) {
        self.linker.routines.push(Routine::default());
    }

    fn shared_name(&self, id: FunctionId) -> Option<String> {
        let has_auto_result =
            self[id].declared.as_ref().is_some_and(|declared| declared.result().is_deduced());
        self.link_name(id).filter(|_| self.linker.has_several_units && !has_auto_result)
    }

    pub fn routine_of(&mut self, id: FunctionId, span: Span) -> usize {
        let name = self[id].routine.is_none().then(|| self.shared_name(id)).flatten();
        let known = self[id].routine.or_else(|| self.linker.routines_by_name.get(name.as_ref()?).copied());
        let routine = known.unwrap_or_else(|| {
            let is_instance = self[id].instance_of.is_some() || self.is_in_template(self[id].home);
            let depth = if is_instance { self.depth } else { 0 };
            self.linker.routines.push(Routine { function: Some(id), depth, ..Routine::default() });
            self.linker.routines.len() - 1
        });
        self.linker.routines_by_name.extend(name.map(|name| (name, routine)));
        let needed_on = &mut self.linker.routines[routine].needed_on;
        *needed_on = needed_on.written().or(span.written()).unwrap_or(self.needed_on);
        self[id].routine = Some(routine);
        routine
    }

    /// The host and the device each have an address of their own for a function. The host's is that of a routine
    /// which only passes the call on, and which no kernel can call.
    pub fn host_address_of(&mut self, id: FunctionId, span: Span) -> usize {
        let target = self.routine_of(id, span);
        if let Some(&known) = self.linker.host_addresses.get(&target) {
            return known;
        }
        let signature = self[id].signature.clone();
        let count = signature.parameters.len() + usize::from(signature.result.class().is_some());
        let ((), function) =
            self.in_new_body(&self.function_name(id), Side::Host, Span::BUILT_IN, |checker| {
                let locals: Vec<_> =
                    (0..count).map(|_| checker.temporary(Type::SIZE, Span::BUILT_IN)).collect();
                checker.body.function.incoming = count;
                let arguments = locals
                    .into_iter()
                    .map(|local| checker.load(checker.local(local, Span::BUILT_IN)))
                    .collect();
                let callee =
                    Expr { kind: Kind::Function(target), ty: Type::Void.pointer(), span: Span::BUILT_IN };
                let call = Expr {
                    kind: Kind::Call(Box::new(callee), arguments),
                    ty: Type::SIZE,
                    span: Span::BUILT_IN,
                };
                checker.push(Stmt::Return(Some(call), Span::BUILT_IN));
            });
        let stage = Stage::Checked(Arc::new(function));
        self.linker.routines.push(Routine { function: Some(id), stage, ..Routine::default() });
        *self.linker.host_addresses.entry(target).or_insert(self.linker.routines.len() - 1)
    }

    pub fn function_of(&self, routine: usize) -> Option<FunctionId> {
        self.linker.routines[routine].function
    }

    pub fn note_definition(&mut self, id: FunctionId, is_inline: bool) -> Result<()> {
        let span = self[id].span;
        if !self.is_in_header(span) || self[id].side == Side::Kernel {
            self.linker.optional.push(id);
        }
        match self.shared_name(id).filter(|_| !is_inline) {
            Some(name) if !self.linker.defined.insert(name.clone()) => problem(
                span,
                format!(
                    "{} is defined in more than one of the files that are compiled.",
                    self.quoted_function(id)
                ),
            ),
            _ => Ok(()),
        }
    }

    /// Says whether this is its first definition.
    pub fn note_variable_definition(&mut self, global: usize, is_inline: bool, span: Span) -> Result<bool> {
        let is_first = self.linker.undefined.remove(&global);
        if !is_first && !is_inline {
            let name = &self.out.globals[global].name;
            return problem(
                span,
                format!("`{name}` is defined in more than one of the files that are compiled."),
            );
        }
        Ok(is_first)
    }

    pub fn store_at_start(&mut self, global: usize, stores: Vec<Expr>) {
        self.linker.setups.extend(stores.into_iter().map(|store| (global, Phase::Constant, store)));
    }

    pub fn run_at_start(&mut self, global: usize, phase: Phase, function: Function) {
        let span = function.span;
        let callee =
            Expr { kind: Kind::Function(self.linker.routines.len()), ty: Type::Void.pointer(), span };
        self.linker
            .routines
            .push(Routine { stage: Stage::Checked(Arc::new(function)), ..Routine::default() });
        let call = Expr { kind: Kind::Call(Box::new(callee), Vec::new()), ty: Type::Void, span };
        self.linker.setups.push((global, phase, call));
    }

    /// The declaration that has a function's body, which may be another unit's.
    fn find_definition(&mut self, id: FunctionId, span: Span) -> Result<Option<(FunctionId, Definition)>> {
        let name = self.shared_name(id);
        let is_twin = |&other: &FunctionId| {
            name.is_some() && self[other].name == self[id].name && self.shared_name(other) == name
        };
        let twins: Vec<_> = (0..if name.is_some() { self.functions.len() } else { 0 })
            .map(FunctionId)
            .filter(is_twin)
            .collect();
        for candidate in [id].into_iter().chain(twins) {
            match self.definition_of(candidate, span)? {
                Definition::Missing if !self.is_native(candidate) => {}
                Definition::Unusable(cause) => return Err(cause),
                definition => return Ok(Some((candidate, definition))),
            }
        }
        Ok(None)
    }

    /// `None` while it is being checked.
    pub fn check_routine(&mut self, routine: usize, span: Span) -> Result<Option<Arc<Function>>> {
        let Routine { function, stage, needed_on, .. } = self.linker.routines[routine].clone();
        let id = match (stage, function) {
            (Stage::Checked(function), _) => return Ok(Some(function)),
            (Stage::Wanted, Some(id)) => id,
            _ => return Ok(None),
        };
        let span = span.written().unwrap_or(needed_on);
        let Some((id, definition)) = self.find_definition(id, span)? else {
            let message = format!(
                "`{}` is declared, but never defined.{}",
                self.function_name(id),
                self.cite_other_files()
            );
            return Err(Problem { reason: Reason::Undeclared, ..Problem::new(span, message) });
        };
        self.linker.routines[routine].stage = Stage::Open;
        let own_span = if let Definition::Written(declared, _) = &definition {
            declared.declarator.span
        } else {
            Span::BUILT_IN
        };
        let outer = std::mem::replace(&mut self.needed_on, span);
        let define = |checker: &mut Self| checker.deeper(span, |checker| checker.define(id, &definition));
        let (defined, mut function) =
            self.in_new_body(&self.function_name(id), self[id].side, own_span, define);
        self.needed_on = outer;
        self.linker.routines[routine].stage = Stage::Wanted;
        defined?;
        if function.side == Side::Kernel {
            function.device_name = self.device_name(id);
        }
        let function = Arc::new(function);
        self.linker.routines[routine].stage = Stage::Checked(function.clone());
        Ok(Some(function))
    }

    pub fn cite_other_files(&self) -> &'static str {
        if self.linker.has_several_units { "" } else { " If another file defines it, run that file too." }
    }

    /// Its body, if it may run while checking.
    pub fn constexpr_body(&mut self, routine: usize, span: Span) -> Result<Option<Arc<Function>>> {
        let may_run = |id: FunctionId| self[id].has(Flag::Constexpr) || !self[id].is_user_provided;
        if self.evaluates_any_call || self.function_of(routine).is_some_and(may_run) {
            self.check_routine(routine, span)
        } else {
            Ok(None)
        }
    }
}

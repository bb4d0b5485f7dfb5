//! What declarations declare: classes, enums, functions, variables and templates.

use std::collections::HashMap;
use std::sync::Arc;

use super::ids::{ClassId, FunctionId, ScopeId, TemplateId, VariableId};
use super::ty::{Signature, Ty};
use crate::language::front::Cursor;
use crate::language::front::ast::{self, Flag};
use crate::language::front::{Name, Number};
use crate::language::problem::Problem;
use crate::language::tree::Side;
use crate::language::types::{Enumeration, Packing};
use crate::ledger::Span;

/// A point in the program, from which names are looked up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Context {
    pub scope: ScopeId,
    /// Declarations are numbered as they are read. Those in namespaces past this number are out of sight.
    pub horizon: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    #[default]
    Public,
    Protected,
    Private,
}

/// A template's argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    Type(Ty),
    Number(Ty, u64),
    Function(FunctionId),
    Template(TemplateId),
    Pack(Vec<Argument>),
}

impl Argument {
    /// With each pack replaced by what it holds.
    pub fn flatten(arguments: &[Self]) -> Vec<Self> {
        let items = |argument: &Self| {
            if let Self::Pack(items) = argument { items.clone() } else { vec![argument.clone()] }
        };
        arguments.iter().flat_map(items).collect()
    }
}

/// The `template <…>` before a declaration.
#[derive(Clone, Debug)]
pub struct Header {
    pub parameters: Arc<[ast::TemplateParameter]>,
    /// Where it stands.
    pub outer: Context,
    /// The same, with each parameter standing for something unknown.
    pub inner: Context,
}

#[derive(Clone, Debug, Default)]
pub enum Progress {
    #[default]
    Declared,
    /// Its definition is read when it is first needed.
    Deferred(Arc<ast::Class>, Context),
    Open,
    Complete,
    Failed(Problem),
}

#[derive(Clone, Debug)]
pub struct BaseClass {
    pub class: ClassId,
    pub offset: u64,
    pub access: Access,
    /// It is named by a template's parameter, so plain names are not looked up in it.
    pub is_dependent: bool,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// Empty for an anonymous struct or union.
    pub name: Name,
    pub ty: Ty,
    pub offset: u64,
    pub packing: Packing,
    pub is_mutable: bool,
    pub default: Option<(ast::Initializer, Context)>,
}

impl Field {
    /// An element or a base, seen as a member.
    pub fn unnamed(ty: Ty, offset: u64) -> Self {
        Self {
            name: Name::default(),
            ty,
            offset,
            packing: Packing::Aligned,
            is_mutable: false,
            default: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Friend {
    Class(ClassId),
    /// A function or a template. Overloads are not told apart.
    Named(Name),
}

/// What a lambda captured under one name.
#[derive(Clone, Debug)]
pub struct Captured {
    pub name: Name,
    /// One field, unless it is a pack.
    pub fields: Vec<Arc<Field>>,
    pub is_pack: bool,
}

/// The operations on a class that need no code.
#[derive(Clone, Copy, Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a property of its own")]
pub struct Trivial {
    pub construction: bool,
    pub copy: bool,
    pub assignment: bool,
    pub destruction: bool,
}

/// Class `n` has the machine's layout `n`.
#[derive(Clone, Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a property of its own")]
pub struct Class {
    /// Empty if it has none.
    pub name: Name,
    pub span: Span,
    /// Holds its members.
    pub scope: ScopeId,
    pub progress: Progress,
    pub instance_of: Option<(TemplateId, Vec<Argument>)>,
    /// It is an instance of a specialisation, rather than of the template itself.
    pub is_specialized: bool,
    pub bases: Vec<BaseClass>,
    pub fields: Vec<Arc<Field>>,
    pub constructors: Vec<FunctionId>,
    pub destructor: Option<FunctionId>,
    /// The last overrider for each place in its virtual table.
    pub virtuals: Vec<FunctionId>,
    pub friends: Vec<Friend>,
    /// Friends defined inside it, which only their arguments lead to.
    pub hidden_friends: Vec<FunctionId>,
    pub captured: Option<Vec<Captured>>,
    pub trivial: Trivial,
    pub is_union: bool,
    pub is_aggregate: bool,
    pub is_polymorphic: bool,
    pub is_empty: bool,
    pub is_final: bool,
    /// It could be a C struct, so its padding is its own.
    pub is_plain_data: bool,
    /// Where its data ends. A derived class may use the padding after that.
    pub next_bit: u64,
    pub align: u64,
    /// From `#pragma pack`.
    pub pack: Option<u64>,
    /// How deeply classes lie inside it.
    pub depth: usize,
    /// What the members that are read next get.
    pub access: Access,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: Name,
    /// Holds its enumerators.
    pub scope: ScopeId,
    /// What holds its values.
    pub number: Number,
    /// The source states that type.
    pub is_fixed: bool,
    pub is_scoped: bool,
    pub values: Option<Arc<Enumeration>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Free,
    Static,
    Method,
    Conversion,
    Constructor,
    Destructor,
}

/// One declaration of a function or a variable.
#[derive(Clone, Debug)]
pub struct Declared {
    pub declarator: ast::Declarator,
    pub header: Option<Header>,
    /// Outside its header.
    pub context: Context,
}

impl Declared {
    pub fn parameters(&self) -> Arc<ast::Parameters> {
        match self.declarator.ty.derived.last() {
            Some(ast::Derived::Function(parameters)) => parameters.clone(),
            _ => Arc::default(),
        }
    }

    /// A function's result type, as it is written.
    pub fn result(&self) -> ast::TypeName {
        let target = self.declarator.name.as_ref().and_then(|path| path.last.target.as_deref());
        self.parameters().result.clone().or_else(|| target.cloned()).unwrap_or_else(|| {
            let mut result = self.declarator.ty.clone();
            result.derived.pop();
            result
        })
    }
}

#[derive(Clone, Debug)]
pub enum Definition {
    /// None has been seen. In the library, that means that the machine has it built in.
    Missing,
    Written(Arc<Declared>, Cursor),
    Defaulted,
    Deleted,
    /// A constructor that passes its arguments to this one of a base class.
    Inherited(FunctionId),
    /// What a lambda's function pointer points at. It calls this.
    Invoker(FunctionId),
    /// A lambda's conversion to a pointer to this.
    PointerTo(FunctionId),
    /// Its declaration uses something that is not supported.
    Unusable(Problem),
}

/// A function or a function template.
#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "each is a property of its own")]
pub struct Callable {
    pub name: Name,
    pub span: Span,
    pub kind: FunctionKind,
    /// The namespace or class that it belongs to.
    pub home: ScopeId,
    pub owner: Option<ClassId>,
    /// A template's is empty.
    pub signature: Arc<Signature>,
    /// Its first declaration, unless the compiler declared it.
    pub declared: Option<Arc<Declared>>,
    /// Where the template arguments that its signature needs are in sight.
    pub context: Context,
    pub specifiers: ast::Specifiers,
    pub access: Access,
    pub side: Side,
    pub defaults: Vec<Option<(Arc<ast::Expr>, Context)>>,
    pub definition: Definition,
    pub is_template: bool,
    /// It is an instance with a definition of its own.
    pub is_specialized: bool,
    pub instance_of: Option<(FunctionId, Vec<Argument>)>,
    /// Its place in the virtual table.
    pub slot: Option<usize>,
    pub is_pure: bool,
    /// The source gives it a body, or may do so later.
    pub is_user_provided: bool,
    pub routine: Option<usize>,
}

impl Callable {
    /// One that the compiler declares.
    pub fn new(name: Name, kind: FunctionKind, signature: Signature, context: Context, span: Span) -> Self {
        Self {
            name,
            span,
            kind,
            home: context.scope,
            owner: None,
            signature: Arc::new(signature),
            declared: None,
            context,
            specifiers: ast::Specifiers::default(),
            access: Access::Public,
            side: Side::Both,
            defaults: Vec::new(),
            definition: Definition::Defaulted,
            is_template: false,
            is_specialized: false,
            instance_of: None,
            slot: None,
            is_pure: false,
            is_user_provided: false,
            routine: None,
        }
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.specifiers.has(flag)
    }

    /// Whether it is called on an object that exists already.
    pub fn needs_object(&self) -> bool {
        matches!(self.kind, FunctionKind::Method | FunctionKind::Conversion | FunctionKind::Destructor)
    }

    pub fn has_this(&self) -> bool {
        self.needs_object() || self.kind == FunctionKind::Constructor
    }

    pub fn least_arguments(&self) -> usize {
        let has_default = |index: usize| self.defaults.get(index).is_some_and(Option::is_some);
        (0..self.signature.parameters.len()).rfind(|&index| !has_default(index)).map_or(0, |last| last + 1)
    }

    pub fn header(&self) -> Option<&Header> {
        self.declared.as_ref()?.header.as_ref()
    }
}

/// A variable that lives as long as the program.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    /// The namespace or class that it belongs to.
    pub home: ScopeId,
    pub declared: Arc<Declared>,
    pub initializer: Option<ast::Initializer>,
    /// False while it is only `extern`, or only declared in its class.
    pub is_defined: bool,
    /// Its type and the machine's global, once it is needed.
    pub made: Option<(Ty, usize)>,
    pub is_initialized: bool,
}

#[derive(Clone, Debug)]
pub enum TemplateBody {
    Class(Arc<ast::Class>),
    Alias(ast::TypeName),
    Variable(Box<ast::Declarator>, Option<ast::Initializer>),
}

#[derive(Clone, Debug)]
pub struct Specialization {
    pub header: Header,
    pub arguments: Arc<[ast::TemplateArgument]>,
    pub body: TemplateBody,
}

/// A member of a class template that is defined outside it.
#[derive(Clone, Debug)]
pub struct OutsideMember {
    pub name: Name,
    pub header: Header,
    /// What follows the template's name in the member's.
    pub arguments: Arc<[ast::TemplateArgument]>,
    /// After the header.
    pub start: Cursor,
}

/// A template for a class, an alias or a variable.
#[derive(Clone, Debug)]
pub struct Template {
    pub name: Name,
    pub home: ScopeId,
    pub header: Header,
    pub body: TemplateBody,
    /// Earlier declarations, which may give default arguments.
    pub earlier: Vec<Header>,
    pub specializations: Vec<Arc<Specialization>>,
    pub outside_members: Vec<Arc<OutsideMember>>,
    pub classes: HashMap<Vec<Argument>, ClassId>,
    pub variables: HashMap<Vec<Argument>, VariableId>,
}

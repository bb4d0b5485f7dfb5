//! The numbers by which the checker's tables know each kind of thing.

macro_rules! ids {
    ($($id:ident),*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub usize);
    )*};
}
ids!(ScopeId, ClassId, EnumId, FunctionId, VariableId, TemplateId);

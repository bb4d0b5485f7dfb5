//! Who may use a `private` or `protected` member.

use super::scope::Entry;
use crate::language::check::entity::Friend;
use crate::language::check::prelude::*;

impl Checker {
    /// Which of several functions is meant is not known yet, so their access is checked later.
    pub fn accessible(&mut self, entry: Entry, name: &str, span: Span) -> Result<Symbol> {
        if let Some(class) = self[entry.scope].class()
            && !matches!(entry.symbol, Symbol::Functions(_))
            && !matches!(self[self.context.scope].kind, ScopeKind::Template)
            && !self[self.context.scope].is_namespace()
        {
            self.check_access(class, entry.access, &format!("`{name}`"), span)?;
        }
        self.usable(entry.symbol, span)
    }

    pub fn check_access(&self, class: ClassId, access: Access, what: &str, span: Span) -> Result<()> {
        if self.may_access(class, access) {
            return Ok(());
        }
        let word = if access == Access::Private { "private" } else { "protected" };
        problem(span, format!("{what} is {word} in {}.", self.quoted(&class.ty())))
    }

    /// The library builds and destroys objects on behalf of their own classes, so it may use anything.
    pub fn may_access(&self, class: ClassId, access: Access) -> bool {
        let befriends = |class: ClassId, scope: ScopeId| {
            let is_named = |name: &Name| self[class].friends.contains(&Friend::Named(name.clone()));
            match self[scope].kind {
                ScopeKind::Class(own) => {
                    self[class].friends.contains(&Friend::Class(own)) || is_named(&self[own].name)
                }
                ScopeKind::Function(function) => is_named(&self[function].name),
                _ => false,
            }
        };
        let is_heir =
            |heir: ClassId| heir == class || access == Access::Protected && self.derives_from(heir, class);
        let is_inside = |scope: ScopeId| self[scope].class().is_some_and(is_heir) || befriends(class, scope);
        let is_friend_of_heir = |scope: ScopeId| {
            access == Access::Protected
                && (0..self.classes.len()).map(ClassId).any(|heir| befriends(heir, scope) && is_heir(heir))
        };
        access == Access::Public
            || self.is_in_library()
            || self.outwards(self.context.scope).any(is_inside)
            || self.outwards(self.context.scope).any(is_friend_of_heir)
    }
}

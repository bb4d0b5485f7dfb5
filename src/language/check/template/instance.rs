//! Instances of templates.

use super::arguments::distribute;
use crate::language::check::entity::{Specialization, TemplateBody};
use crate::language::check::prelude::*;
use crate::language::check::tried;
use crate::language::front::ast::{Base, TypeOrExpr};
use crate::memory::size::count;

/// A name longer than this comes only from templates that nest themselves.
const MOST_NAME_BYTES: usize = 1 << 14;

impl Checker {
    fn count_instance(&mut self, name: &str, span: Span) -> Result<()> {
        self.instances.count += 1;
        if self.instances.count > limits::TEMPLATE_INSTANCES {
            let limit = count(limits::TEMPLATE_INSTANCES as u64);
            return past_limit(span, format!("The program is past the limit of {limit} template instances."));
        }
        if name.len() > MOST_NAME_BYTES {
            return past_limit(span, "A template's arguments are nested past the limit.");
        }
        self.charge(4 + name.len() / 16, span)
    }

    fn arguments_for(
        &mut self,
        template: TemplateId,
        given: &[Argument],
        span: Span,
    ) -> Result<Vec<Argument>> {
        let header = self[template].header.clone();
        let Some(values) = distribute(&header, given) else {
            return problem(
                span,
                format!("These are too many template arguments for `{}`.", self[template].name),
            );
        };
        let earlier = self[template].earlier.clone();
        self.completed_arguments(&header, &earlier, values, span)
    }

    /// An instance of a class template, which is not defined until that is needed, or of an alias template.
    pub fn template_type(&mut self, template: TemplateId, given: &[Argument], span: Span) -> Result<Ty> {
        let arguments = self.arguments_for(template, given, span)?;
        if let TemplateBody::Alias(written) = self[template].body.clone() {
            let context = self.bound(&self[template].header.clone(), &arguments);
            return self.deeper(span, |checker| checker.within(context, |checker| checker.resolve(&written)));
        }
        if let Some(&class) = self[template].classes.get(&arguments) {
            return Ok(class.ty());
        }
        let name = self[template].name.clone();
        let shown = self.instance_name(&name, &arguments);
        self.count_instance(&shown, span)?;
        let class = self.new_class(&name, self[template].home, span);
        self.out.types.0[class.0].name = shown;
        self[template].classes.insert(arguments.clone(), class);
        self[class].instance_of = Some((template, arguments));
        Ok(class.ty())
    }

    /// The specialisation that suits the arguments best, or the template itself, with its parameters bound.
    fn pattern_for(
        &mut self,
        template: TemplateId,
        arguments: &[Argument],
        span: Span,
    ) -> Result<(TemplateBody, Context, bool)> {
        let mut matches: Vec<(Arc<Specialization>, Context)> = Vec::new();
        for specialization in self[template].specializations.clone() {
            let Specialization { header, arguments: written, .. } = &*specialization;
            if let Some(context) = self.match_instance(template, header, written, arguments, span)? {
                matches.push((specialization, context));
            }
        }
        for (candidate, context) in &matches {
            let mut is_best = true;
            for (other, _) in matches.iter().filter(|(other, _)| !Arc::ptr_eq(other, candidate)) {
                is_best &= self.is_narrower_pattern(candidate, other)?;
            }
            if is_best {
                return Ok((candidate.body.clone(), *context, true));
            }
        }
        if !matches.is_empty() {
            let name = self.instance_name(&self[template].name, arguments);
            return problem(span, format!("`{name}` is ambiguous: several specialisations suit it."));
        }
        let header = self[template].header.clone();
        Ok((self[template].body.clone(), self.bound(&header, arguments), false))
    }

    /// Where `header`'s parameters make `written` come out as `arguments`, if they can.
    fn match_instance(
        &mut self,
        template: TemplateId,
        header: &Header,
        written: &[ast::TemplateArgument],
        arguments: &[Argument],
        span: Span,
    ) -> Result<Option<Context>> {
        let Some(values) = self.deduce_pattern(header, written, &Argument::flatten(arguments))? else {
            return Ok(None);
        };
        let matched = self.deeper(span, |checker| {
            let own = checker.completed_arguments(header, &[], values, span)?;
            let context = checker.bound(header, &own);
            let given = checker.within(context, |checker| checker.template_arguments(written))?;
            Ok((checker.arguments_for(template, &given, span)? == arguments).then_some(context))
        });
        Ok(tried(matched)?.flatten())
    }

    /// Finds the definition of a class that is only declared, if a template has it.
    pub fn find_class_definition(&mut self, class: ClassId, span: Span) -> Result<()> {
        if let Some((template, arguments)) = self[class].instance_of.clone() {
            if let (TemplateBody::Class(head), context, is_specialized) =
                self.pattern_for(template, &arguments, span)?
                && head.body.is_some()
                && matches!(self[class].progress, Progress::Declared)
            {
                self[class].is_specialized = is_specialized;
                self[class].progress = Progress::Deferred(head, context);
            }
            return Ok(());
        }
        let name = self[class].name.clone();
        self.read_outside_members(self[self[class].scope].parent.unwrap_or_default(), &name, span)
    }

    /// Reads the definitions of a name that stand outside the class template to which `home` belongs.
    pub fn read_outside_members(&mut self, home: ScopeId, name: &Name, span: Span) -> Result<()> {
        let instance = self.outwards(home).filter_map(|scope| self[scope].class()).find_map(|class| {
            self[class].instance_of.clone().map(|(template, arguments)| (class, template, arguments))
        });
        let Some((class, template, arguments)) = instance else { return Ok(()) };
        for (index, member) in self[template].outside_members.clone().into_iter().enumerate() {
            let is_for_primary = member.arguments.len() == member.header.parameters.len()
                && member.arguments.iter().all(|argument| is_lone_name(&argument.value));
            if member.name != *name
                || is_for_primary == self[class].is_specialized
                || !self.instances.sought.insert((class, index))
            {
                continue;
            }
            if let Some(context) =
                self.match_instance(template, &member.header, &member.arguments, &arguments, span)?
            {
                let read = |checker: &mut Self| checker.reading(member.start.clone(), Self::declaration);
                self.deeper(span, |checker| checker.within(context, read))?;
            }
        }
        Ok(())
    }

    pub fn variable_instance(
        &mut self,
        template: TemplateId,
        given: &[Argument],
        span: Span,
    ) -> Result<VariableId> {
        let arguments = self.arguments_for(template, given, span)?;
        if let Some(&id) = self[template].variables.get(&arguments) {
            return Ok(id);
        }
        let name = self.instance_name(&self[template].name, &arguments);
        self.count_instance(&name, span)?;
        let (TemplateBody::Variable(declarator, initializer), context, _) =
            self.pattern_for(template, &arguments, span)?
        else {
            return problem(span, format!("`{name}` is a type, where a value is needed."));
        };
        let declared = Declared { declarator: *declarator, header: None, context };
        let id = self.new_variable(&name.into(), self[template].home, declared, initializer, true);
        self[template].variables.insert(arguments, id);
        Ok(id)
    }

    /// Fails if the arguments do not fit the template's signature.
    pub fn function_instance(
        &mut self,
        template: FunctionId,
        arguments: Vec<Argument>,
        span: Span,
    ) -> Result<FunctionId> {
        let key = (template, arguments);
        if let Some(&id) = self.instances.functions.get(&key) {
            return Ok(id);
        }
        let mut instance = self[template].clone();
        let Some((declared, header)) = instance.declared.clone().zip(instance.header().cloned()) else {
            return Ok(template);
        };
        let context = self.bound(&header, &key.1);
        self.deeper(span, |checker| {
            checker.within(context, |checker| {
                instance.signature = Arc::new(checker.declared_signature(&declared, instance.owner)?);
                checker.add_defaults(&mut instance.defaults, &declared, context)
            })
        })?;
        self.count_instance(&self.instance_name("", &key.1), span)?;
        instance.context = context;
        instance.is_template = false;
        instance.definition = Definition::Missing;
        instance.instance_of = Some(key.clone());
        let id = self.add_function(instance);
        self.instances.functions.insert(key, id);
        Ok(id)
    }
}

fn is_lone_name(written: &TypeOrExpr) -> bool {
    match written {
        TypeOrExpr::Type(ty) => {
            let is_plain = ty.derived.is_empty() && ty.qualifiers == Qualifiers::NONE;
            is_plain && matches!(&ty.base, Base::Named(path) if path.word().is_some())
        }
        TypeOrExpr::Expr(expr) => matches!(expr.kind, ExprKind::Name(_)),
    }
}

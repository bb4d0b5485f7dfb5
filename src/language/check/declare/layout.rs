//! Where bases and members lie, as the Itanium ABI has it.

use crate::language::check::entity::BaseClass;
use crate::language::check::prelude::*;
use crate::language::types::Member;

/// What the views call the pointer to a class's virtual table.
const TABLE_POINTER: &str = "vptr";

impl Checker {
    /// The base with virtual functions comes first, and shares its table pointer. Empty bases take no room.
    pub fn place_bases(
        &mut self,
        class: ClassId,
        mut bases: Vec<BaseClass>,
        declares_virtual: bool,
        span: Span,
    ) -> Result<()> {
        let polymorphic: Vec<_> =
            bases.iter().map(|base| base.class).filter(|&base| self[base].is_polymorphic).collect();
        if polymorphic.len() > 1 {
            return unsupported(span, "several bases with virtual functions");
        }
        self[class].is_polymorphic = declares_virtual || !polymorphic.is_empty();
        self[class].virtuals = polymorphic.first().map_or_else(Vec::new, |&base| self[base].virtuals.clone());
        if declares_virtual && polymorphic.is_empty() {
            let ty = Type::Void.pointer().pointer();
            self.out.types.0[class.0].members.push(Member {
                name: TABLE_POINTER.into(),
                ty,
                offset: 0,
                packing: Packing::Aligned,
            });
            self.occupy(class, 64, 8);
        }
        let mut order: Vec<&mut BaseClass> = bases.iter_mut().collect();
        order.sort_by_key(|base| !polymorphic.contains(&base.class));
        let mut placed = Vec::new();
        for base in order {
            let clashes = self.clashes_at_start(&placed, &base.class.ty());
            let layout = self.out.types.0[base.class.0].clone();
            if self[base.class].is_empty && !clashes {
                self.occupy(class, self[class].next_bit, layout.align);
            } else {
                base.offset =
                    self[class].next_bit.div_ceil(8).max(clashes.into()).next_multiple_of(layout.align);
                self.occupy(
                    class,
                    8 * base.offset + self[base.class].next_bit.max(1).next_multiple_of(8),
                    layout.align,
                );
            }
            let members = layout
                .members
                .into_iter()
                .map(|member| Member { offset: base.offset + member.offset, ..member });
            self.out.types.0[class.0].members.extend(members);
            self[class].depth = self[class].depth.max(self[base.class].depth + 1);
            placed.push(base.clone());
        }
        self[class].bases = bases;
        Ok(())
    }

    /// The classes of the objects that start where one of this type does.
    fn classes_at_start(&self, ty: &Ty) -> Vec<ClassId> {
        let Some(class) = ty.innermost().class() else { return Vec::new() };
        let bases = self[class].bases.iter().filter(|base| base.offset == 0).map(|base| base.class.ty());
        let fields =
            self[class].fields.iter().filter(|field| field.offset == 0).map(|field| field.ty.clone());
        bases.chain(fields).flat_map(|inner| self.classes_at_start(&inner)).chain([class]).collect()
    }

    /// Two objects of one type cannot share an address, even if they are empty.
    fn clashes_at_start(&self, bases: &[BaseClass], ty: &Ty) -> bool {
        let at_start = bases.iter().filter(|base| base.offset == 0);
        let taken: Vec<_> = at_start.flat_map(|base| self.classes_at_start(&base.class.ty())).collect();
        !taken.is_empty() && self.classes_at_start(ty).iter().any(|class| taken.contains(class))
    }

    /// The class's data now reaches at least to `end_bit`.
    fn occupy(&mut self, class: ClassId, end_bit: u64, align: u64) {
        let own = &mut self[class];
        own.next_bit = own.next_bit.max(end_bit);
        own.align = own.align.max(align);
    }

    pub fn declare_field(&mut self, class: ClassId, declarator: &ast::Declarator) -> Result<()> {
        let span = declarator.span;
        let name = declarator.name.as_ref().map(|path| path.last.name.clone()).unwrap_or_default();
        let ty = self.resolve(&declarator.ty)?;
        let width = self.eat(":").then(|| self.parse(|parser| parser.conditional())).transpose()?;
        let width = width.map(|width| self.integer_constant(&width)).transpose()?;
        let default =
            self.parse(|parser| parser.initializer())?.map(|initializer| (initializer, self.here()));
        let align = self.alignment(&declarator.specifiers)?;
        let is_mutable = declarator.specifiers.has(Flag::Mutable);
        let field =
            Field { name: name.clone(), ty, offset: 0, packing: Packing::Aligned, is_mutable, default };
        let field = self.place_field(class, field, align, width, span)?;
        if name.is_empty() {
            return Ok(());
        }
        self.bind_new(self[class].scope, &name, Symbol::Field(class, field), span)
    }

    /// A member that the compiler adds.
    pub fn add_field(&mut self, class: ClassId, name: &Name, ty: Ty, span: Span) -> Result<Arc<Field>> {
        let field = Field { name: name.clone(), ..Field::unnamed(ty, 0) };
        self.place_field(class, field, 1, None, span)
    }

    fn place_field(
        &mut self,
        class: ClassId,
        mut field: Field,
        least_align: u64,
        width: Option<u64>,
        span: Span,
    ) -> Result<Arc<Field>> {
        self.charge(1, span)?;
        if self.out.types.0[class.0].members.len() >= limits::MEMBERS {
            return past_limit(
                span,
                format!("This struct has more members than the limit of {}.", limits::MEMBERS),
            );
        }
        if field.ty.varies() {
            return problem(span, "A member's type cannot vary in length.");
        }
        self.refuse_abstract(&field.ty, span)?;
        let is_flexible = matches!(field.ty.form, Form::Array(_, Length::Unknown));
        let bytes = if is_flexible { 0 } else { self.fixed_bytes(&field.ty, span)? };
        let natural = self.align_of(&field.ty, span)?.max(least_align);
        let ty = self.lower(&field.ty);
        let own = &self[class];
        let align = own.pack.map_or(natural, |pack| pack.min(natural));
        let meets_base = own.next_bit == 0 && self.clashes_at_start(&own.bases, &field.ty);
        let mut start = if own.is_union { 0 } else { own.next_bit + u64::from(meets_base) };
        if let Some(width) = width {
            let unit = 8 * bytes;
            if ty.integer().is_none() || width > unit || own.pack.is_some() {
                return problem(
                    span,
                    "A bit-field must fit in an integer type, and its struct cannot be packed.",
                );
            }
            if width == 0 && !field.name.is_empty() {
                return problem(span, "A bit-field with a name needs at least one bit.");
            }
            if width == 0 || start % unit + width > unit {
                start = start.next_multiple_of(unit);
            }
            field.offset = start / unit * bytes;
            field.packing = Packing::Bits { shift: (start % unit) as u8, width: width as u8 };
        } else {
            start = start.next_multiple_of(8 * align);
            field.offset = start / 8;
            field.packing = if align < natural { Packing::Unaligned } else { Packing::Aligned };
        }
        let is_padding = width.is_some() && field.name.is_empty();
        self.occupy(class, start + width.unwrap_or(8 * bytes), if is_padding { 1 } else { align });
        let field = Arc::new(field);
        if !is_padding {
            let member =
                Member { name: field.name.clone(), ty, offset: field.offset, packing: field.packing };
            self.out.types.0[class.0].members.push(member);
            let depth = field.ty.innermost().class().map_or(0, |inner| self[inner].depth + 1);
            let own = &mut self[class];
            own.depth = own.depth.max(depth);
            own.fields.push(field.clone());
        }
        Ok(field)
    }

    pub fn finish_layout(&mut self, class: ClassId, attributes: &ast::Specifiers) -> Result<()> {
        if self[class].depth >= limits::NESTING {
            return past_limit(
                self[class].span,
                format!("Structs are nested past the limit of {} levels.", limits::NESTING),
            );
        }
        let align = self[class].align.max(self.alignment(attributes)?);
        let own = &mut self[class];
        let bytes = own.next_bit.div_ceil(8).max(1).next_multiple_of(align);
        own.is_empty = own.next_bit == 0 && own.fields.is_empty();
        if own.is_plain_data && !own.is_empty {
            own.next_bit = 8 * bytes;
        }
        let is_union = own.is_union;
        let is_closure = own.captured.is_some();
        let types = &mut self.out.types;
        let is_container = attributes.has(Flag::Container);
        let holds_container = types.0[class.0].members.iter().any(|member| types.owns_storage(&member.ty));
        let layout = &mut types.0[class.0];
        layout.bytes = bytes;
        layout.align = align;
        layout.is_union = is_union;
        layout.is_closure = is_closure;
        layout.is_container = is_container;
        layout.owns_storage = is_container || holds_container;
        Ok(())
    }

    /// What `alignas` asks for, or 1.
    pub fn alignment(&mut self, specifiers: &ast::Specifiers) -> Result<u64> {
        let Some(written) = &specifiers.align else { return Ok(1) };
        match self.integer_constant(written)? {
            align if align.is_power_of_two() && align <= 1 << 16 => Ok(align),
            _ => problem(written.span, "An alignment must be a power of two, up to 65,536."),
        }
    }
}

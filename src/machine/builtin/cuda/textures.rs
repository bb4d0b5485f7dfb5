//! Making and destroying texture objects.

use std::rc::Rc;

use super::arrays::{array_at, format, give_nothing, refuse};
use super::members::Members;
use super::{Answer, Call, Function, fail, give_number, require};
use crate::backend::{AddressMode, Resource, Sampling, TexelFormat};
use crate::ledger::event::{Action, Handed, TextureMade, TextureRefused};
use crate::ledger::scalar::{Scalar, float};
use crate::ledger::{Layout, Request, Texture, TextureFlaw, Value, status};
use crate::machine::Machine;
use crate::memory::Address;

/// A card's handles count up from 1. Those of textures that it does not have lie far above them.
const FIRST_MODEL_HANDLE: u64 = 1 << 24;
/// In the order of `cudaTextureAddressMode`.
const MODES: [AddressMode; 4] =
    [AddressMode::Wrap, AddressMode::Clamp, AddressMode::Mirror, AddressMode::Border];

/// The values of `cudaResourceType`, and offsets in a `cudaResourceDesc`.
mod resource {
    pub const ARRAY: i32 = 0;
    pub const LINEAR: i32 = 2;
    pub const PITCHED: i32 = 3;

    pub const START: u64 = 8;
    pub const FORMAT: u64 = 16;
    pub const SIZES: u64 = 40;
}

/// Offsets in a `cudaTextureDesc`.
mod sampling {
    pub const FILTER_MODE: u64 = 12;
    pub const READ_MODE: u64 = 16;
    pub const SRGB: u64 = 20;
    pub const BORDER: u64 = 24;
    pub const NORMALIZED: u64 = 40;
}

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "cudaCreateTextureObject" => create,
        "cudaDestroyTextureObject" => |machine, call| {
            if !call.value(0).tag.is_defined() {
                machine.unresolved(call.value(0), Action::Argument(call.name()))?;
                return Ok(());
            }
            destroy(machine, call, call.bits(0))
        },
        _ => return None,
    })
}

fn create(machine: &mut Machine, call: &mut Call<'_>) -> Answer {
    call.request = Request::CreateTexture;
    if call.bits(3) != 0 {
        return Ok(machine.problem("Not supported: views of a texture's resource (`cudaResourceViewDesc`).")?);
    }
    let resource = Members::at(machine, call.value(1), call.name())?;
    let sampling = Members::at(machine, call.value(2), call.name())?;
    let start = resource.unchecked(machine, resource::START, Scalar::U64)?;
    let (layout, format) = read_layout(machine, resource, start, call.name())?;
    let sampling = read_sampling(machine, sampling)?;
    let format = match format {
        Ok(format) => format,
        Err(flaw) => {
            return refuse(machine, call, &TextureRefused { call: call.name(), flaw, texture: None });
        }
    };
    let action = Action::Argument(call.name());
    let Some(buffer) = machine.buffer_of(start) else {
        let cause = machine.unresolved(start, action)?;
        return give_nothing(machine, call, cause).and(fail(status::INVALID_VALUE));
    };
    if !machine.ledger[buffer].is_live() {
        let cause = machine.announce(&Handed { buffer, offset: 0, bytes: 1, action });
        return give_nothing(machine, call, cause).and(fail(status::INVALID_VALUE));
    }
    let is_real = machine.ledger.device.is_card() && machine.ledger[buffer].is_backed;
    let texture =
        Texture { buffer, start, layout, format, sampling, span: machine.span(), destroyed: None, is_real };
    if let Some(flaw) = texture.flaw(&machine.ledger.device) {
        return refuse(machine, call, &TextureRefused { call: call.name(), flaw, texture: Some(&texture) });
    }
    machine.announce(&TextureMade(&texture));
    let count = machine.ledger.textures.objects.len() as u64;
    let handle = match resource_on_card(machine, &texture) {
        Some(resource) => machine
            .ask(call.driver, |backend| Ok([backend.create_texture(&resource, format, &sampling)?, 0]))?[0],
        None if machine.ledger.device.is_card() => FIRST_MODEL_HANDLE + count,
        None => 1 + count,
    };
    Rc::make_mut(&mut machine.ledger.textures.objects).insert(handle, Rc::new(texture));
    give_number(machine, call, 0, Scalar::U64, handle)
}

fn read_layout(
    machine: &mut Machine,
    members: Members,
    start: Value,
    call: &str,
) -> Answer<(Layout, Result<TexelFormat, TextureFlaw>)> {
    let layout = match members.int(machine, 0)? {
        resource::ARRAY => {
            let (_, array) = array_at(machine, start, call)?;
            return Ok((Layout::Array(array.shape), Ok(array.shape.format)));
        }
        resource::LINEAR => Layout::Linear { bytes: members.size(machine, resource::SIZES)?.bits },
        resource::PITCHED => {
            let [width, height, pitch] = members.part(resource::SIZES).three_sizes(machine)?;
            Layout::Pitched { width: width.bits, height: height.bits, pitch }
        }
        _ => return fail(status::INVALID_VALUE),
    };
    Ok((layout, format(machine, members.part(resource::FORMAT))?))
}

fn read_sampling(machine: &mut Machine, members: Members) -> Answer<Sampling> {
    if members.int(machine, sampling::SRGB)? != 0 {
        return Ok(machine.problem("Not supported: sRGB textures.")?);
    }
    let mut modes = [AddressMode::Wrap; 3];
    for (offset, mode) in (0..).step_by(4).zip(&mut modes) {
        let known = MODES.get(members.int(machine, offset)? as usize);
        *mode = known.map_or_else(|| fail(status::INVALID_VALUE), |&mode| Ok(mode))?;
    }
    let mut border = [0.0; 4];
    for (offset, colour) in (sampling::BORDER..).step_by(4).zip(&mut border) {
        *colour = float(members.unchecked(machine, offset, Scalar::F32)?.bits);
    }
    let filter_mode = members.int(machine, sampling::FILTER_MODE)?;
    let read_mode = members.int(machine, sampling::READ_MODE)?;
    require(matches!((filter_mode, read_mode), (0..=1, 0..=1)))?;
    let is_normalized = members.int(machine, sampling::NORMALIZED)? != 0;
    Ok(Sampling { modes, is_normalized, is_filtered: filter_mode == 1, is_scaled: read_mode == 1, border })
}

fn resource_on_card(machine: &Machine, texture: &Texture) -> Option<Resource> {
    let start = Some(Address(texture.start.bits)).filter(|_| texture.is_real)?;
    Some(match texture.layout {
        Layout::Array(_) => Resource::Array(machine.ledger.textures.arrays.get(&texture.buffer)?.real?),
        Layout::Linear { bytes } => Resource::Linear { start, bytes },
        Layout::Pitched { width, height, pitch } => {
            Resource::Pitched { start, width, height, pitch_bytes: pitch.bits }
        }
    })
}

/// The runtime takes any handle here, also one that is destroyed already.
pub fn destroy(machine: &mut Machine, call: &mut Call<'_>, handle: u64) -> Answer {
    let span = machine.span();
    let known = Rc::make_mut(&mut machine.ledger.textures.objects).get_mut(&handle);
    let Some(texture) = known.filter(|texture| texture.destroyed.is_none()) else { return Ok(()) };
    Rc::make_mut(texture).destroyed = Some(span);
    if texture.is_real {
        machine.tell(call.driver, |backend| backend.destroy_texture(handle))?;
    }
    Ok(())
}

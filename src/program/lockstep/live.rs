//! The driver of a first run, which asks a backend and records its answers.

use super::card::{Card, Cards};
use super::mirror::Mirror;
use super::recording::{Answer, Recording};
use crate::backend::sim::Simulator;
use crate::backend::{self, Backend, SimProfile};
use crate::labs::{Context, Faults};
use crate::language::code::Program;
use crate::ledger::{Device, Home, Ledger};
use crate::machine::{CardWork, Driver, Model, Patch, Question};
use crate::memory::Address;
use crate::program::{Note, Run};

pub struct Live<'a, 'cx> {
    cx: &'a mut Context<'cx, ()>,
    /// Stands in for a card that cannot run this program.
    simulator: Option<Box<Simulator>>,
    card: Option<Card>,
    note: Option<String>,
    answers: Vec<Answer>,
}

impl<'a, 'cx> Live<'a, 'cx> {
    pub fn open(program: &Program, cards: &mut Cards, faults: Faults, cx: &'a mut Context<'cx, ()>) -> Self {
        let mut live = Self { cx, simulator: None, card: None, note: None, answers: Vec::new() };
        if live.cx.backend.info().is_simulator() {
            live.note = program
                .uses_managed_memory()
                .then(|| "Managed memory runs on the simulator only.".to_owned());
            return live;
        }
        match cards.load(program, faults, live.cx.backend) {
            Ok(card) => live.card = Some(card),
            Err(reason) => {
                live.note =
                    Some(format!("The program ran on the simulator, not the card, because {reason}."));
                live.simulator = Some(Box::default());
            }
        }
        live
    }

    /// On a simulator of its own, whatever the job's backend is.
    pub fn simulating(profile: SimProfile, cx: &'a mut Context<'cx, ()>) -> Self {
        let simulator = Some(Box::new(Simulator::new(profile)));
        Self { cx, simulator, card: None, note: None, answers: Vec::new() }
    }

    fn backend(&mut self) -> &mut dyn Backend {
        match &mut self.simulator {
            Some(simulator) => &mut **simulator,
            None => &mut *self.cx.backend,
        }
    }

    pub fn device(&mut self) -> Device {
        let backend = self.backend();
        Device { info: backend.info().clone(), attributes: backend.attributes() }
    }

    /// Gives back what the program left with the backend, and adds to `run` what the card showed.
    pub fn close(mut self, ledger: &Ledger, run: &mut Run) -> Recording {
        let module = self.card.as_ref().and_then(Card::module);
        let backend = self.backend();
        let mut results = release_all(ledger, backend);
        results.extend(module.map(|module| backend.unload_module(module)));
        // After a fault none of that works, or matters.
        debug_assert!(results.iter().all(Result::is_ok) || backend.sticky_error().is_some(), "{results:?}");
        run.notes.extend(self.note.take().map(Note::general));
        if let Some(card) = self.card.take() {
            let has_compared = card.comparison.bytes_compared + card.comparison.kernels_launched > 0;
            run.on_card = true;
            run.comparison = has_compared.then_some(card.comparison);
            run.held_back_a_kernel = card.held_back_a_kernel;
            run.notes.extend(card.notes);
        }
        Recording::new(self.device(), self.answers)
    }
}

fn release_all(ledger: &Ledger, backend: &mut dyn Backend) -> Vec<backend::Result<()>> {
    let mut results = vec![backend.synchronize()];
    let textures = ledger.textures.objects.iter();
    let live_textures = textures.filter(|(_, texture)| texture.is_real && texture.destroyed.is_none());
    results.extend(live_textures.map(|(&handle, _)| backend.destroy_texture(handle)));
    let live_arrays = ledger.textures.arrays.iter().filter(|&(&id, _)| ledger[id].is_live());
    results.extend(live_arrays.filter_map(|(_, array)| array.real).map(|array| backend.destroy_array(array)));
    for (_, buffer) in ledger.buffers.iter() {
        for stand_in in buffer.registrations.iter().map(|registration| Address(registration.stand_in)) {
            results.extend([backend.unregister(stand_in), backend.free_pageable(stand_in)]);
        }
        if buffer.is_backed && buffer.is_live() {
            let address = Address(buffer.address);
            results.push(if buffer.home == Home::Pinned {
                backend.free_pinned(address)
            } else {
                backend.free_device(address)
            });
        }
    }
    results.extend(
        ledger.streams.own().into_iter().map(|stream| backend.destroy_stream(ledger.streams[stream].real)),
    );
    results
}

impl Driver for Live<'_, '_> {
    fn ask(&mut self, _: usize, question: Question<'_>) -> backend::Result<[u64; 2]> {
        let result = question(self.backend());
        self.answers.push(Answer::new(result, &[]));
        result
    }

    fn mirror(
        &mut self,
        _: usize,
        work: &CardWork<'_>,
        model: Model<'_>,
    ) -> (backend::Result<()>, Vec<Patch>) {
        let mut patches = Vec::new();
        let result = match &mut self.card {
            Some(card) => {
                Mirror { card, backend: self.cx.backend, model, patches: &mut patches }.carry_out(work)
            }
            None => Ok(()),
        };
        self.answers.push(Answer::new(result.map(|()| [0; 2]), &patches));
        (result, patches)
    }

    fn is_cancelled(&mut self) -> bool {
        self.cx.is_cancelled()
    }
}

//! The booth: a visit's state machine, the thread that does its work, and its screens.

mod flow;
mod mirror;
mod screens;
mod showcase;
#[cfg(test)]
mod tests;
mod theme;
mod words;
mod worker;

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui_wgpu::Renderer;
use egui::mutex::RwLock;

use self::flow::Step;
use self::mirror::Mirror;
use self::showcase::Showcase;
use self::worker::{News, Worker};
use crate::capture::Opener;
use crate::gpu::Gpu;
use crate::pack::Pack;

pub struct Setup {
    pub open: Opener,
    pub pack: Pack,
    /// Each export makes a folder in here.
    pub exports: PathBuf,
}

pub struct Kiosk {
    step: Step,
    worker: Worker,
    mirror: Mirror,
    showcase: Showcase,
}

impl Kiosk {
    /// `renderer` is the one that draws `context`, on `gpu`.
    pub fn new(
        context: &egui::Context,
        gpu: Gpu,
        renderer: Arc<RwLock<Renderer>>,
        setup: Setup,
    ) -> Self {
        theme::apply(context);
        let context = context.clone();
        Self {
            step: Step::default(),
            worker: Worker::spawn(gpu.clone(), setup, move || context.request_repaint()),
            mirror: Mirror::default(),
            showcase: Showcase::new(gpu, renderer),
        }
    }

    fn show(&mut self, ui: &mut egui::Ui) {
        for news in self.worker.news() {
            match news {
                News::Picture(preview) => self.mirror.set(ui.ctx(), preview),
                News::Avatar(avatar) => self.showcase.present(avatar),
                News::Event(event) => self.step.hear(event),
            }
        }
        if !matches!(self.step, Step::Building | Step::Showing(_)) {
            self.showcase.clear();
        }
        let pressed = screens::show(ui, &self.step, &self.mirror, &mut self.showcase);
        if let Some(action) = pressed.filter(|action| self.step.allows(*action)) {
            self.step.take(action);
            self.worker.ask(action);
        }
    }
}

impl eframe::App for Kiosk {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}

//! The booth: a visit's state machine, the thread that does its work, and its screens.

mod flow;
mod mirror;
mod panel;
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
use self::panel::Panel;
use self::showcase::Showcase;
use self::worker::{News, Request, Worker};
use crate::capture::Opener;
use crate::gpu::Gpu;
use crate::pack::Pack;

pub struct Setup {
    pub open: Opener,
    pub pack: Pack,
    /// The operator's folder. Each export makes a folder in its `exports`.
    pub data: PathBuf,
}

pub struct Kiosk {
    step: Step,
    worker: Worker,
    mirror: Mirror,
    showcase: Showcase,
    panel: Panel,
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
            panel: Panel::default(),
        }
    }

    fn show(&mut self, ui: &mut egui::Ui) {
        for news in self.worker.news() {
            match news {
                News::Picture(preview) => self.mirror.set(ui.ctx(), preview),
                News::Avatar(avatar) => {
                    if self.step == Step::Building {
                        self.panel.begin(avatar.look.clone());
                    }
                    self.showcase.present(avatar);
                }
                News::Repertoire(names) => self.panel.repertoire = names,
                News::Event(event) => self.step.hear(event),
            }
        }
        if !matches!(self.step, Step::Building | Step::Showing(_)) {
            self.showcase.clear();
        }
        let before = self.panel.wish();
        let pressed =
            screens::show(ui, &self.step, &self.mirror, &mut self.showcase, &mut self.panel);
        let (look, blending) = self.panel.wish();
        if (&look, blending) != (&before.0, before.1) {
            self.step.restyle();
            self.worker.ask(Request::Restyle(look, blending));
        }
        if let Some(action) = pressed.filter(|action| self.step.allows(*action)) {
            self.step.take(action);
            self.worker.ask(Request::Act(action));
        }
    }
}

impl eframe::App for Kiosk {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}

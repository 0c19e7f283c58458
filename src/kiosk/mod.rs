//! The booth: a visit's state machine, the threads that do its work, and its screens.

mod atelier;
mod brush;
mod cards;
mod darkroom;
mod desk;
mod easel;
mod eye;
mod flow;
mod mirror;
mod news;
mod operator;
mod panel;
mod pulse;
mod screens;
mod showcase;
mod soak;
mod stand_in;
mod switch;
#[cfg(test)]
mod tests;
mod theme;
pub mod window;

use std::path::PathBuf;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use self::atelier::Job;
use self::desk::Reply;
use self::easel::{Easel, Outline};
use self::eye::Duty;
use self::flow::{Event, Flow, Step, Watch};
use self::mirror::Mirror;
use self::news::{News, Post, Worker};
use self::operator::Operator;
use self::panel::Panel;
use self::pulse::Pulse;
use self::showcase::Showcase;
pub use self::soak::{Fate, Soak};
use self::switch::Switch;
use crate::avatar::{Blending, Look};
use crate::capture::Feed;
use crate::catalogue::Catalogue;
use crate::gpu::Gpu;
use crate::pack::Pack;
use crate::visits::Settings;
use crate::words::Language;

/// Time-outs are noticed this often, when nothing else wakes the screen.
const TICK: Duration = Duration::from_millis(250);

pub struct Setup {
    pub feed: Feed,
    /// The key of the words that say what the pictures are, unless they are a camera's.
    pub caption: Option<&'static str>,
    pub pack: Pack,
    pub data: PathBuf,
    pub settings: Settings,
}

pub struct Kiosk {
    flow: Flow,
    data: PathBuf,
    settings: Settings,
    caption: Option<&'static str>,
    /// This visitor's.
    language: Language,
    link: Option<String>,
    /// Why the camera gives no frames.
    trouble: Option<String>,
    mirror: Mirror,
    showcase: Showcase,
    panel: Panel,
    operator: Option<Operator>,
    switch: Switch,
    pulse: Pulse,
    duty: Duty,
    eye: Worker<Duty>,
    atelier: Worker<Job>,
    post: Post,
    news: Receiver<News>,
}

impl Kiosk {
    /// `context` is drawn on `gpu`, in `format`.
    pub fn new(
        context: &egui::Context,
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        setup: Setup,
    ) -> Self {
        theme::apply(context);
        let (Setup { feed, caption, pack, data, settings }, (post, news)) =
            (setup, Post::to(context));
        let shared = (pack.clone(), post.clone());
        let eye = Worker::spawn(move |duties| eye::run(&feed, &shared.0, &shared.1, &duties));
        let own = (gpu.clone(), data.clone(), settings.clone(), post.clone());
        let atelier =
            Worker::spawn(move |jobs| atelier::run(&own.0, &pack, own.1, own.2, &own.3, &jobs));
        Self {
            flow: Flow::default(),
            language: settings.language,
            data,
            settings,
            caption,
            link: None,
            trouble: None,
            mirror: Mirror::new(Easel::new(gpu, format, Outline::Round)),
            showcase: Showcase::new(Easel::new(gpu, format, Outline::Whole)),
            panel: Panel::new(Catalogue::built_in().unwrap().into()),
            operator: None,
            switch: Switch::default(),
            pulse: Pulse::default(),
            duty: Duty::default(),
            eye,
            atelier,
            post,
            news,
        }
    }

    fn show(&mut self, ui: &mut egui::Ui) {
        // Whoever started the booth can start it again, and nothing in here can.
        assert!(!self.eye.has_died() && !self.atelier.has_died(), "a thread of the booth has died");
        let before = self.flow.step.clone();
        self.flow.starts_by_itself = self.settings.start_by_itself;
        self.flow.tick(ui.input(|input| input.time));
        if ui.input(|input| input.pointer.any_down() || !input.keys_down.is_empty()) {
            self.flow.touch();
        }
        while let Ok(news) = self.news.try_recv() {
            self.hear(news);
        }
        self.follow(&before);

        let (before, wish) = (self.flow.step.clone(), self.panel.wish());
        let pressed = screens::show(ui, self);
        if self.panel.wish() != wish {
            self.ask_for_look();
        }
        self.operator
            .iter_mut()
            .flat_map(Operator::requests)
            .for_each(|request| self.atelier.ask(Job::Desk(request)));
        if let Some(action) = pressed {
            self.flow.press(action);
            ui.ctx().request_repaint();
        }
        self.follow(&before);
        // A frame that shows nothing new would only keep an avatar waiting.
        ui.ctx().request_repaint_after(if self.flow.step == Step::Building {
            4 * TICK
        } else {
            TICK
        });
    }

    fn ask_for_look(&self) {
        let (look, blending) = self.panel.wish();
        self.atelier.ask(Job::Restyle(look, blending));
    }

    fn hear(&mut self, news: News) {
        let is_awaited = |take: u64| take == self.flow.take && self.flow.step.holds_a_face();
        match news {
            News::Event(take, event) if take.is_none_or(|take| take == self.flow.take) => {
                match &event {
                    Event::CameraLost(reason) => self.trouble = Some(reason.clone()),
                    Event::CameraBack => self.trouble = None,
                    _ => {}
                }
                self.flow.hear(event);
            }
            News::Scan(take, taken) if is_awaited(take) => {
                self.atelier.ask(Job::Build(take, taken))
            }
            News::Avatar(take, actor) if is_awaited(take) => {
                if self.flow.step == Step::Building {
                    self.panel.begin(actor.avatar.look.clone());
                }
                self.showcase.present(actor);
                self.flow.hear(Event::Built);
            }
            News::Event(..) | News::Scan(..) | News::Avatar(..) => {}
            News::Host(actor) => self.showcase.engage(actor),
            News::Repertoire(names) => self.panel.repertoire = names,
            News::Link(link) => self.link = link,
            News::Desk(Reply::Settings(settings)) => self.settings = settings,
            News::Desk(reply) => self
                .operator
                .iter_mut()
                .zip([reply])
                .for_each(|(operator, reply)| operator.hear(reply)),
        }
    }

    /// Brings everything into line with the step.
    fn follow(&mut self, before: &Step) {
        let step = &self.flow.step;
        for order in std::mem::take(&mut self.flow.orders) {
            let mut terms = self.settings.clone();
            terms.language = self.language;
            self.atelier.ask(Job::Do(order, terms));
        }
        let records_in = self.settings.keep_recordings.then(|| self.data.clone());
        let duty = Duty { take: self.flow.take, watch: step.watch(), records_in };
        if duty != self.duty {
            self.eye.ask(duty.clone());
            self.duty = duty;
        }
        match (step.watch(), self.post.take_preview()) {
            (Watch::Nothing | Watch::Rest | Watch::Presence, _) => self.mirror.clear(),
            (_, Some((take, preview))) if take == self.flow.take => self.mirror.set(preview),
            _ => {}
        }
        if !step.holds_a_face() && (before.holds_a_face() || self.showcase.has_visitor()) {
            self.showcase.dismiss();
            self.atelier.ask(Job::Forget);
        }
        match (before, step) {
            (Step::Operator, Step::Operator) | (Step::Attract, Step::Attract) => {}
            (_, Step::Operator) => {
                self.operator = Some(Operator::knock());
                self.panel.begin(Look::for_host(&self.panel.catalogue));
            }
            (_, Step::Attract) => {
                if self.operator.take().is_some() {
                    self.showcase.dismiss();
                    self.atelier
                        .ask(Job::Restyle(Look::for_host(&self.panel.catalogue), Blending::Baked));
                }
                (self.language, self.link, self.switch) =
                    (self.settings.language, None, Switch::default());
            }
            _ => {}
        }
    }
}

impl eframe::App for Kiosk {
    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        theme::BACKGROUND.to_normalized_gamma_f32()
    }

    fn logic(&mut self, _: &egui::Context, _: &mut eframe::Frame) {
        self.pulse.beat();
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}

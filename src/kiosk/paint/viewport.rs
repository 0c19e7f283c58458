//! The 3D view: the host or the visitor's avatar, and the reveal that leads from one to the other.

use std::time::Duration;

use egui::load::SizedTexture;
use egui::{Context, Pos2, Rect, TextureHandle, Ui, vec2};
use glam::{UVec2, Vec2, Vec3};

use super::blit::{Blit, BlitShape};
use super::playback::{Playback, Staging};
use super::reveal::{FLIGHT_S, Flight, FlyingFace, MORPH_S};
use crate::avatar::{Animator, Look};
use crate::gpu::{self, Gpu};
use crate::kiosk::theme::Themed;
use crate::kiosk::workers::FaceCutOut;
use crate::landmarks::HeadAngles;
use crate::mesh::smoothstep;
use crate::mirror::FacePose;
use crate::scene::{Actor, AdaptiveQuality, FrameArea, SceneRenderer, Shot};

/// A larger window is drawn at this many pixels, and stretched.
const MAX_PIXELS: f32 = 1920.0 * 1080.0;
/// After a longer hitch everything goes on from where it was, rather than jump.
const LONGEST_FRAME_S: f32 = 0.25;
/// A show keeps up with the clock through longer ones, or its music would have to skip back.
const LONGEST_SHOW_FRAME_S: f32 = 2.0;
/// With no GPU, each frame of the flight delays the avatar, so there is this pause between two.
const FLIGHT_PAUSE: Duration = Duration::from_millis(30);
/// And there is this one while it gives way to a job, which gets little time behind a busy screen.
const JOB_PAUSE: Duration = Duration::from_millis(60);
/// The welcome screen's loop: the face waits, flies and lands, the host looks on, performs, comes back,
/// and turns blank again. These are the times at which the steps begin, and the loop's length.
const WELCOME_FLIES_S: f32 = 1.2;
const WELCOME_PERFORMS_S: f32 = 7.5;
const WELCOME_RETURNS_S: f32 = 15.5;
const WELCOME_FADES_S: f32 = 17.2;
const WELCOME_S: f32 = 18.0;

/// The stage fills the `screen`, and its character is composed for the `subject`.
#[derive(Clone, Copy)]
pub struct StageArea {
    pub screen: Rect,
    pub subject: Rect,
}

pub struct Viewport {
    blit: Blit,
    renderer: SceneRenderer,
    is_software: bool,
    is_giving_way: bool,
    /// By [`Framing`](super::Framing). The whole body fills far fewer pixels than the face.
    qualities: [AdaptiveQuality; 2],
    /// The egui pass that last showed it. If one goes by without it, it has paused.
    last_pass: Option<u64>,
    /// On a software device it is dropped when a visitor takes the stage, and is sent again when they have gone.
    host: Option<Actor>,
    host_face: Option<FlyingFace>,
    playback: Option<Playback>,
    visitor: Option<Visitor>,
}

/// From the end of a scan on.
#[derive(Default)]
struct Visitor {
    face: Option<FlyingFace>,
    flight_s: f32,
    /// Their avatar and their resting pose, until the face has landed.
    waiting: Option<(Actor, HeadAngles)>,
    /// Whether the playback is theirs. Before that it is the blank host's.
    is_on_stage: bool,
    /// Once they have posed for it.
    portrait: Option<TextureHandle>,
}

impl StageArea {
    fn frame_area(self) -> FrameArea {
        let share = |length: egui::Vec2| Vec2::from(<[f32; 2]>::from(length / self.screen.size()));
        FrameArea {
            middle: share(self.subject.center() - self.screen.min),
            size: share(self.subject.size()),
        }
    }

    fn size_px(self, ui: &Ui) -> UVec2 {
        let size_px = Vec2::new(self.screen.width(), self.screen.height()) * ui.pixels_per_point();
        (size_px * (MAX_PIXELS / size_px.element_product()).sqrt().min(1.0)).as_uvec2()
    }
}

impl Viewport {
    /// `format` is the window's.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        Self {
            blit: Blit::new(gpu, format, BlitShape::Rectangle),
            renderer: SceneRenderer::new(gpu),
            is_software: gpu.is_software(),
            is_giving_way: false,
            qualities: [gpu.is_software(); 2].map(AdaptiveQuality::new),
            last_pass: None,
            host: None,
            host_face: None,
            playback: None,
            visitor: None,
        }
    }

    /// The host is on the stage whenever no visitor is.
    pub fn set_host(&mut self, host: Actor) {
        match &mut self.playback {
            _ if self.visitor.is_some() => {}
            Some(playback) => playback.set_actor(host.clone()),
            None => self.playback = Some(Playback::new(host.clone(), HeadAngles::default())),
        }
        self.host = Some(host);
    }

    /// Puts another character in the host's place, until the next [`Self::reset`].
    pub fn show_instead(&mut self, actor: Actor) {
        if let Some(playback) = &mut self.playback {
            playback.set_actor(actor);
        }
    }

    /// Draws a character out of sight. A driver compiles what a mesh needs when it is first drawn, which
    /// takes lavapipe up to 0.7 s, and no visitor should see that.
    pub fn warm_up(&mut self, actor: &Actor) {
        const SIZE_PX: UVec2 = UVec2::splat(32);
        let animator = Animator::at(actor.avatar.clone(), 0.0);
        self.renderer.set_actor(actor);
        self.renderer.draw(&animator, Shot::BODY, SIZE_PX, self.qualities[0].quality());
        self.renderer.clear();
    }

    pub fn set_host_face(&mut self, context: &Context, face: FaceCutOut) {
        self.host_face = Some(FlyingFace::new(context, face));
    }

    /// A scan has ended. The host stands there blank, for the visitor's face to land on.
    pub fn begin_reveal(&mut self) {
        self.reset();
        self.visitor = Some(Visitor::default());
    }

    pub fn set_visitor_face(&mut self, context: &Context, face: FaceCutOut) {
        if let Some(visitor) = &mut self.visitor {
            visitor.face = Some(FlyingFace::new(context, face));
        }
    }

    /// A visitor's first avatar is revealed. A restyled one takes over where the last had got to.
    pub fn set_visitor(&mut self, actor: Actor, rest: HeadAngles) {
        match (&mut self.visitor, &mut self.playback) {
            (Some(Visitor { is_on_stage: true, .. }), Some(playback)) => playback.set_actor(actor),
            (Some(visitor), _) => visitor.waiting = Some((actor, rest)),
            (None, _) => {}
        }
    }

    /// Gives the mirror the visitor's next pose. Returns whether it is shown.
    pub fn see(&mut self, pose: FacePose) -> bool {
        let is_shown = self.visitor.is_some() && !self.is_revealing();
        if let Some(playback) = self.playback.as_mut().filter(|_| is_shown) {
            playback.mirroring.see(pose);
        }
        is_shown
    }

    pub fn is_revealing(&self) -> bool {
        let is_morphing = self.playback.as_ref().is_some_and(|playback| playback.morph_s.is_some());
        self.visitor.as_ref().is_some_and(|visitor| !visitor.is_on_stage || is_morphing)
    }

    /// The visitor's head as the camera saw it: a texture, and the part of it to show.
    pub fn visitor_picture(&self) -> Option<(SizedTexture, Rect)> {
        let face = self.visitor.as_ref()?.face.as_ref()?;
        Some(((&face.picture).into(), face.head_in_picture()))
    }

    pub fn set_portrait(&mut self, portrait: TextureHandle) {
        if let Some(visitor) = &mut self.visitor {
            visitor.portrait = Some(portrait);
        }
    }

    pub fn portrait(&self) -> Option<&TextureHandle> {
        self.visitor.as_ref()?.portrait.as_ref()
    }

    /// Whoever is on the stage.
    pub fn playback(&mut self) -> Option<&mut Playback> {
        self.playback.as_mut()
    }

    /// Whether it leaves time between its frames for a job in the background. A GPU has no need to.
    pub fn give_way(&mut self, gives_way: bool) {
        self.is_giving_way = gives_way && self.is_software;
    }

    /// None while the host is on the stage.
    pub fn visitor_playback(&self) -> Option<&Playback> {
        self.playback.as_ref().filter(|_| self.visitor.as_ref().is_some_and(|it| it.is_on_stage))
    }

    /// Whether it has been shown in this frame, and has not paused.
    pub fn is_playing(&self, context: &Context) -> bool {
        self.last_pass == Some(context.cumulative_pass_nr())
    }

    /// Of whoever is on the stage.
    pub fn look(&self) -> Option<&Look> {
        self.playback.as_ref().map(|playback| &playback.actor.avatar.look)
    }

    #[cfg(test)]
    pub fn has_visitor(&self) -> bool {
        self.visitor.is_some()
    }

    /// Drops the visitor and every picture of them, and starts the host again if it has one.
    pub fn reset(&mut self) {
        self.visitor = None;
        self.playback = self.host.clone().map(|host| Playback::new(host, HeadAngles::default()));
        self.renderer.clear();
    }

    /// Advances by one frame, draws it, and asks for the next.
    pub fn show(&mut self, ui: &Ui, area: StageArea, staging: Staging) {
        if let Some(playback) = &mut self.playback {
            playback.morph_s = None;
        }
        let elapsed_s = self.frame_time_s(ui);
        self.play(ui, area, staging, elapsed_s);
    }

    /// The last picture again, which leaves the cores to the workers.
    pub fn show_still(&mut self, ui: &Ui, area: StageArea) {
        match self.renderer.picture() {
            Some(picture) => self.blit.paint(ui.painter(), area.screen, &gpu::view(picture)),
            None => self.play(ui, area, Staging::FACE, None),
        }
    }

    /// The host shows what will happen to a visitor, over and over. Its face comes from a picture in
    /// `square`.
    pub fn show_welcome(&mut self, ui: &Ui, area: StageArea, square: Rect) {
        let elapsed_s = self.frame_time_s(ui);
        let Some(playback) = &mut self.playback else { return };
        let time_s = (playback.time_s % f64::from(WELCOME_S)) as f32;
        let flight_s = time_s - WELCOME_FLIES_S;
        let morph_s = (flight_s - FLIGHT_S).clamp(0.0, MORPH_S)
            * smoothstep(WELCOME_S, WELCOME_FADES_S, time_s);
        playback.morph_s = (morph_s < MORPH_S).then_some(morph_s);
        let performs = (WELCOME_PERFORMS_S..WELCOME_RETURNS_S).contains(&time_s);
        self.play(ui, area, if performs { Staging::SHOW } else { Staging::FACE }, elapsed_s);
        let Some(face) = &self.host_face else { return };
        face.paint_picture(ui.painter(), square, 1.0);
        if (0.0..FLIGHT_S + MORPH_S).contains(&flight_s) {
            self.paint_flight(ui, area, face, square, flight_s);
        }
    }

    /// One frame of the visitor's reveal. The camera's picture was in `square`, and leaves for `exit`.
    pub fn show_reveal(&mut self, ui: &Ui, area: StageArea, square: Rect, exit: Pos2) {
        let elapsed_s = self.frame_time_s(ui);
        let Some(visitor) = &mut self.visitor else { return };
        visitor.flight_s += elapsed_s.unwrap_or(0.0).min(LONGEST_FRAME_S);
        let flight_s = visitor.flight_s;
        if let Some((actor, rest)) = visitor.waiting.take_if(|_| flight_s >= FLIGHT_S) {
            (self.playback, visitor.is_on_stage) = (Some(Playback::new(actor, rest)), true);
            self.host.take_if(|_| self.is_software);
        }
        let Some(playback) = &mut self.playback else { return };
        let was_morphing = playback.morph_s.is_some();
        let morph_s = playback.morph_s.get_or_insert(0.0);
        if visitor.is_on_stage {
            let elapsed_s = elapsed_s.filter(|_| was_morphing);
            *morph_s += elapsed_s.unwrap_or(0.0).min(LONGEST_FRAME_S);
            playback.morph_s.take_if(|morph_s| *morph_s >= MORPH_S);
            self.play(ui, area, Staging::FACE, elapsed_s);
        } else {
            self.show_still(ui, area);
            ui.ctx().request_repaint_after(if self.is_software {
                FLIGHT_PAUSE
            } else {
                Duration::ZERO
            });
        }

        let [dark, gone] = [smoothstep(0.35, 0.0, flight_s), smoothstep(0.0, 0.8, flight_s)];
        if dark > 0.0 {
            ui.painter().rect_filled(
                area.screen,
                0.0,
                ui.colours().background.gamma_multiply(dark),
            );
        }
        let face = self.visitor.as_ref().and_then(|visitor| visitor.face.as_ref());
        let Some(face) = face.filter(|_| self.is_revealing()) else { return };
        if gone < 1.0 {
            let leaving = Rect::from_center_size(
                square.center().lerp(exit, gone),
                square.size() * (1.0 - 0.6 * gone),
            );
            face.paint_picture(ui.painter(), leaving, 1.0 - gone * gone);
        }
        self.paint_flight(ui, area, face, square, flight_s);
    }

    /// How long the last frame took, unless the view was not shown in it.
    fn frame_time_s(&mut self, ui: &Ui) -> Option<f32> {
        let pass = ui.ctx().cumulative_pass_nr();
        let was_shown = self.last_pass.replace(pass).is_some_and(|last| last + 1 == pass);
        // egui's `stable_dt` is only a guess after `request_frame`.
        was_shown.then(|| ui.input(|input| input.unstable_dt))
    }

    fn play(&mut self, ui: &Ui, area: StageArea, staging: Staging, elapsed_s: Option<f32>) {
        let Some(playback) = &mut self.playback else { return };
        if let Some(frame_s) = elapsed_s.filter(|_| !self.is_giving_way) {
            self.qualities[playback.framing() as usize].note(frame_s);
        }
        let longest_s = if staging.performs { LONGEST_SHOW_FRAME_S } else { LONGEST_FRAME_S };
        playback.advance(elapsed_s.unwrap_or(0.0).min(longest_s), staging, area.frame_area());
        self.renderer.set_actor(&playback.actor);
        let quality = self.qualities[playback.framing() as usize].quality();
        let picture =
            self.renderer.draw(&playback.animator, playback.shot(), area.size_px(ui), quality);
        self.blit.paint(&ui.painter_at(area.screen), area.screen, &gpu::view(picture));
        match self.is_giving_way {
            true => ui.ctx().request_repaint_after(JOB_PAUSE),
            false => super::request_frame(ui.ctx()),
        }
    }

    fn paint_flight(&self, ui: &Ui, area: StageArea, face: &FlyingFace, from: Rect, time_s: f32) {
        let Some(playback) = &self.playback else { return };
        let picture_from_face =
            playback.shot().picture_from_face(&playback.animator, area.size_px(ui));
        let to = |point_m: Vec3| {
            let place = picture_from_face.project_point3(point_m * playback.actor.avatar.scale);
            area.screen.lerp_inside(vec2(place.x, place.y))
        };
        face.paint(
            ui.painter(),
            &Flight { from, to: &to, time_s, morph_s: playback.morph_s.unwrap_or(MORPH_S) },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::avatar::AvatarBuilder;
    use crate::scene::ActorBuilder;
    use crate::{catalogue, pack};

    #[test]
    fn slow_frames_lower_the_quality_but_do_not_slow_the_show() {
        let gpu = gpu::for_tests();
        let catalogue = catalogue::for_tests();
        let data = tempfile::tempdir().unwrap();
        let avatars = AvatarBuilder::open(gpu, &pack::for_tests(), catalogue.clone(), data.path());
        let actors = ActorBuilder::new(gpu, avatars.unwrap().into()).unwrap();
        let mut viewport = Viewport::new(gpu, wgpu::TextureFormat::Rgba8Unorm);
        viewport.set_host(actors.host(&Look::for_host(catalogue)).unwrap());
        let context = egui::Context::default();
        let screen = Rect::ZERO.expand(16.0);
        let area = StageArea { screen, subject: screen };
        for frame in 0..=20 {
            let input = egui::RawInput { time: Some(0.1 * f64::from(frame)), ..Default::default() };
            context
                .run_ui(input, |ui| viewport.show(ui, area, Staging::SHOW))
                .drop_without_applying_deltas();
        }
        assert!((viewport.playback.unwrap().time_s - 2.0).abs() < 1e-3);
        // The show's camera decides which framing was drawn.
        assert!(viewport.qualities.iter().any(|framing| framing.quality().scale < 1.0));
    }
}

//! The 3D view: the host or the visitor's avatar, performing.

use std::f32::consts::PI;

use egui::{Rect, Ui};
use glam::{Vec2, Vec3};

use super::blit::{Blit, BlitShape};
use crate::avatar::{Animator, Look};
use crate::gpu::{self, Gpu};
use crate::kiosk::theme;
use crate::mesh::smoothstep;
use crate::scene::{Actor, AdaptiveQuality, SceneRenderer, Shot};
use crate::sway::Sway;

/// A larger window is drawn at this many pixels, and stretched.
const MAX_PIXELS: f32 = 1920.0 * 1080.0;
/// A line wipes the host away for this long, to reveal the visitor.
const REVEAL_S: f32 = 1.6;
/// The visitor's face then stays close for this long, unless they choose a framing.
const CLOSE_UP_S: f64 = 4.5;
const ZOOM_S: f32 = 0.9;
/// Beyond this zoom, a frame costs about what the whole body's does.
const BODY_ZOOM: f32 = 0.6;
/// After a longer hitch the show goes on from where it was, rather than jump.
const LONGEST_FRAME_S: f32 = 0.25;
/// A gust at its strongest, and how long it takes to die down.
const GUST_M_S2: Vec3 = Vec3::new(7.0, 1.0, -4.0);
const GUST_S: f32 = 5.0;
/// The character eases toward the wanted turn at this exponential rate.
const TURN_RATE_PER_S: f32 = 7.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    Face,
    Body,
}

pub struct Viewport {
    blit: Blit,
    renderer: SceneRenderer,
    /// By [`Framing`]. The whole body fills far fewer pixels than the face.
    qualities: [AdaptiveQuality; 2],
    /// The egui pass that last drew it. If one goes by without it, the show has paused.
    last_pass: Option<u64>,
    host: Option<Actor>,
    playback: Option<Playback>,
}

/// Whoever is on screen, and where their show has got to.
struct Playback {
    actor: Actor,
    animator: Animator,
    is_visitor: bool,
    time_s: f64,
    /// From 0 on the face to 1 on the whole body.
    zoom: f32,
    chosen_framing: Option<Framing>,
    wanted_turn_rad: f32,
    gust_left_s: f32,
    shows_colliders: bool,
    /// The host's last picture, while it is wiped away.
    wiped_picture: Option<wgpu::Texture>,
}

impl Playback {
    fn new(actor: Actor, is_visitor: bool) -> Self {
        Self {
            animator: Animator::at(actor.avatar.clone(), 0.0),
            actor,
            is_visitor,
            time_s: 0.0,
            zoom: if is_visitor { 0.0 } else { 1.0 },
            chosen_framing: None,
            wanted_turn_rad: 0.0,
            gust_left_s: 0.0,
            shows_colliders: false,
            wiped_picture: None,
        }
    }

    fn set_actor(&mut self, actor: Actor) {
        self.animator.set_avatar(actor.avatar.clone());
        self.actor = actor;
    }

    fn wanted_framing(&self) -> Framing {
        let automatic = if self.time_s > CLOSE_UP_S { Framing::Body } else { Framing::Face };
        self.chosen_framing.unwrap_or(automatic)
    }

    fn present_framing(&self) -> Framing {
        if self.zoom > BODY_ZOOM { Framing::Body } else { Framing::Face }
    }

    fn advance(&mut self, elapsed_s: f32) {
        self.time_s += f64::from(elapsed_s);
        let zoom_step = match self.wanted_framing() {
            Framing::Face => -elapsed_s / ZOOM_S,
            Framing::Body => elapsed_s / ZOOM_S,
        };
        self.zoom = (self.zoom + zoom_step).clamp(0.0, 1.0);
        self.gust_left_s = (self.gust_left_s - elapsed_s).max(0.0);
        let animator = &mut self.animator;
        animator.sway.wind_m_s2 = GUST_M_S2 * smoothstep(0.0, 0.5 * GUST_S, self.gust_left_s);
        let eased = 1.0 - (-TURN_RATE_PER_S * elapsed_s).exp();
        animator.layer.turn_rad += (self.wanted_turn_rad - animator.layer.turn_rad) * eased;
        animator.seek(self.time_s);
    }
}

impl Viewport {
    /// `format` is the window's.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        Self {
            blit: Blit::new(gpu, format, BlitShape::Rectangle),
            renderer: SceneRenderer::new(gpu),
            qualities: [gpu.is_software(); 2].map(AdaptiveQuality::new),
            last_pass: None,
            host: None,
            playback: None,
        }
    }

    /// The host performs whenever no visitor does.
    pub fn set_host(&mut self, host: Actor) {
        match &mut self.playback {
            Some(playback) if playback.is_visitor => {}
            Some(playback) => playback.set_actor(host.clone()),
            None => self.playback = Some(Playback::new(host.clone(), false)),
        }
        self.host = Some(host);
    }

    /// A visitor's first avatar is revealed. A restyled one takes over where the last had got to.
    pub fn set_visitor(&mut self, actor: Actor) {
        match &mut self.playback {
            Some(playback) if playback.is_visitor => playback.set_actor(actor),
            _ => {
                let wiped_picture = self.renderer.take_picture();
                self.playback = Some(Playback { wiped_picture, ..Playback::new(actor, true) });
            }
        }
    }

    /// Of whoever is on screen.
    pub fn look(&self) -> Option<&Look> {
        self.playback.as_ref().map(|playback| &playback.actor.avatar.look)
    }

    #[cfg(test)]
    pub fn has_visitor(&self) -> bool {
        self.playback.as_ref().is_some_and(|playback| playback.is_visitor)
    }

    /// Drops the visitor and every picture of them, and starts the host's show again.
    pub fn reset(&mut self) {
        self.playback = self.host.clone().map(|host| Playback::new(host, false));
        self.renderer.clear();
    }

    pub fn set_framing(&mut self, framing: Framing) {
        if let Some(playback) = &mut self.playback {
            playback.chosen_framing = Some(framing);
        }
    }

    pub fn switch_framing(&mut self) {
        match self.playback.as_ref().map(Playback::wanted_framing) {
            Some(Framing::Body) => self.set_framing(Framing::Face),
            _ => self.set_framing(Framing::Body),
        }
    }

    pub fn turn_by(&mut self, angle_rad: f32) {
        if let Some(playback) = &mut self.playback {
            playback.wanted_turn_rad += angle_rad;
        }
    }

    /// Shows the character's back, or its front again.
    pub fn turn_around(&mut self) {
        if let Some(playback) = &mut self.playback {
            playback.wanted_turn_rad = ((playback.wanted_turn_rad / PI).round() + 1.0) * PI;
        }
    }

    pub fn blow_gust(&mut self) {
        if let Some(playback) = &mut self.playback {
            playback.gust_left_s = GUST_S;
        }
    }

    /// Draws the joints, springs and colliders over the character, and lends them to be changed.
    pub fn edit_sway(&mut self) -> Option<&mut Sway> {
        let playback = self.playback.as_mut()?;
        playback.shows_colliders = true;
        Some(&mut playback.animator.sway)
    }

    /// A still of the face, which leaves the cores free to build an avatar.
    pub fn show_still(&mut self, ui: &Ui, area: Rect) {
        let Some(playback) = &mut self.playback else { return };
        match self.renderer.picture() {
            Some(picture) if playback.zoom == 0.0 => {
                self.blit.paint(ui.painter(), area, &gpu::view(picture));
            }
            _ => {
                playback.zoom = 0.0;
                self.draw(ui, area);
            }
        }
    }

    /// Advances the show by one frame, draws it, and asks for the next.
    pub fn show(&mut self, ui: &Ui, area: Rect) {
        let Some(playback) = &mut self.playback else { return };
        let pass = ui.ctx().cumulative_pass_nr();
        if self.last_pass.replace(pass).is_some_and(|last| last + 1 == pass) {
            // egui's `stable_dt` is only a guess after `request_frame`.
            let frame_s = ui.input(|input| input.unstable_dt);
            self.qualities[playback.present_framing() as usize].note(frame_s);
            playback.advance(frame_s.min(LONGEST_FRAME_S));
        }
        self.draw(ui, area);
        super::request_frame(ui.ctx());
    }

    fn draw(&mut self, ui: &Ui, area: Rect) {
        let Some(playback) = &mut self.playback else { return };
        self.renderer.set_actor(&playback.actor);
        let area_px = Vec2::new(area.width(), area.height()) * ui.pixels_per_point();
        let scale = (MAX_PIXELS / area_px.element_product()).sqrt().min(1.0);
        let shot = Shot {
            width: smoothstep(0.0, 1.0, playback.zoom),
            colliders: playback.shows_colliders,
            ..Shot::FACE
        };
        let quality = self.qualities[playback.present_framing() as usize].quality();
        let picture =
            self.renderer.draw(&playback.animator, shot, (area_px * scale).as_uvec2(), quality);

        let revealed = smoothstep(0.0, REVEAL_S, playback.time_s as f32);
        playback.wiped_picture.take_if(|_| revealed >= 1.0);
        let Some(host) = &playback.wiped_picture else {
            return self.blit.paint(&ui.painter_at(area), area, &gpu::view(picture));
        };
        let edge_y = area.min.y + revealed * area.height();
        let (above, below) = area.split_top_bottom_at_y(edge_y);
        self.blit.paint(&ui.painter_at(above), area, &gpu::view(picture));
        self.blit.paint(&ui.painter_at(below), area, &gpu::view(host));
        for (width, opacity) in [(22.0, 0.15), (10.0, 0.35), (3.0, 1.0)] {
            let glow = (width, theme::ACCENT.gamma_multiply(opacity));
            ui.painter().hline(area.x_range(), edge_y, glow);
        }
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
        let area = Rect::ZERO.expand(16.0);
        for frame in 0..=20 {
            let input = egui::RawInput { time: Some(0.1 * f64::from(frame)), ..Default::default() };
            context.run_ui(input, |ui| viewport.show(ui, area)).drop_without_applying_deltas();
        }
        assert!((viewport.playback.unwrap().time_s - 2.0).abs() < 1e-3);
        assert!(viewport.qualities[Framing::Body as usize].quality().scale < 1.0);
    }
}

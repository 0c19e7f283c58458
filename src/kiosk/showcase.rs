//! The stage on screen: the host, or the visitor's character, performing.

use std::f32::consts::PI;

use egui::{Align, Layout, Rect, Sense, Ui, UiBuilder};
use glam::{Vec2, Vec3};

use super::easel::Easel;
use super::{news, theme};
use crate::avatar::{Animator, Look};
use crate::gpu;
use crate::mesh::smoothstep;
use crate::scene::{Actor, AdaptiveQuality, SceneRenderer, Shot};
use crate::sway::Sway;
use crate::words::Language;

/// A larger window is drawn at this many pixels, and stretched.
const MAX_PIXELS: f32 = 1920.0 * 1080.0;
/// A line wipes the host away for this long. The visitor's face then stays close for a while.
const REVEAL_S: f32 = 1.6;
const CLOSE_UP_S: f64 = 4.5;
const ZOOM_S: f32 = 0.9;
/// The show waits out a longer hitch rather than jump.
const LONGEST_FRAME_S: f32 = 0.25;
/// A gust at its strongest, and how long it takes to die down.
const GUST_M_S2: Vec3 = Vec3::new(7.0, 1.0, -4.0);
const GUST_S: f32 = 5.0;
/// The share of the way to the wanted turn that is made in a second, as an exponent.
const TURNING: f32 = 7.0;
const TURN_RAD_POINT: f32 = 0.01;

pub struct Showcase {
    easel: Easel,
    stage: SceneRenderer,
    /// For the face and for the whole body, which fills far fewer pixels.
    paces: [AdaptiveQuality; 2],
    /// The pass of the screen after the last that drew it. If it misses that one, the show has paused.
    next_pass: Option<u64>,
    host: Option<Actor>,
    playing: Option<Playing>,
}

struct Playing {
    actor: Actor,
    animator: Animator,
    is_visitor: bool,
    time_s: f64,
    /// From 0 on the face to 1 on the whole body.
    zoom: f32,
    /// Whether the whole body has been asked for, or the face.
    chosen: Option<bool>,
    turn_rad: f32,
    gust_s: f32,
    has_wires: bool,
    /// The host's last picture, while it is wiped away.
    wiped: Option<wgpu::Texture>,
}

impl Playing {
    fn new(actor: Actor, is_visitor: bool) -> Self {
        let (animator, zoom) = (Animator::at(actor.avatar.clone(), 0.0), (!is_visitor).into());
        Self {
            actor,
            animator,
            is_visitor,
            time_s: 0.0,
            zoom,
            chosen: None,
            turn_rad: 0.0,
            gust_s: 0.0,
            has_wires: false,
            wiped: None,
        }
    }

    fn set_avatar(&mut self, actor: Actor) {
        self.animator.set_avatar(actor.avatar.clone());
        self.actor = actor;
    }

    fn shows_body(&self) -> bool {
        self.chosen.unwrap_or(self.time_s > CLOSE_UP_S)
    }

    /// 0 while the face is large, and else 1.
    fn view(&self) -> usize {
        usize::from(self.zoom > 0.6)
    }

    fn advance(&mut self, elapsed_s: f32) {
        self.time_s += f64::from(elapsed_s);
        self.zoom = (self.zoom + if self.shows_body() { elapsed_s } else { -elapsed_s } / ZOOM_S)
            .clamp(0.0, 1.0);
        self.gust_s = (self.gust_s - elapsed_s).max(0.0);
        let animator = &mut self.animator;
        animator.sway.wind_m_s2 = GUST_M_S2 * smoothstep(0.0, 0.5 * GUST_S, self.gust_s);
        animator.layer.turn_rad +=
            (self.turn_rad - animator.layer.turn_rad) * (1.0 - (-TURNING * elapsed_s).exp());
        animator.seek(self.time_s);
    }
}

impl Showcase {
    pub fn new(easel: Easel) -> Self {
        Self {
            stage: SceneRenderer::new(&easel.gpu),
            paces: [easel.gpu.is_software(); 2].map(AdaptiveQuality::new),
            easel,
            next_pass: None,
            host: None,
            playing: None,
        }
    }

    /// Takes on a host, who performs whenever no visitor does.
    pub fn engage(&mut self, host: Actor) {
        match &mut self.playing {
            Some(Playing { is_visitor: true, .. }) => {}
            Some(playing) => playing.set_avatar(host.clone()),
            None => self.playing = Some(Playing::new(host.clone(), false)),
        }
        self.host = Some(host);
    }

    /// A visitor's first avatar is revealed. A restyled one takes over where the last had got to.
    pub fn present(&mut self, actor: Actor) {
        match &mut self.playing {
            Some(playing @ Playing { is_visitor: true, .. }) => playing.set_avatar(actor),
            _ => {
                self.playing =
                    Some(Playing { wiped: self.stage.take_picture(), ..Playing::new(actor, true) })
            }
        }
    }

    /// Of whoever is on show.
    pub fn look(&self) -> Option<&Look> {
        self.playing.as_ref().map(|playing| &playing.actor.avatar.look)
    }

    pub fn has_visitor(&self) -> bool {
        self.playing.as_ref().is_some_and(|playing| playing.is_visitor)
    }

    /// Lets go of the visitor and of every picture of them, and starts the host afresh.
    pub fn dismiss(&mut self) {
        self.playing = self.host.clone().map(|host| Playing::new(host, false));
        self.stage.clear();
    }

    pub fn choose_view(&mut self, body: bool) {
        self.playing.iter_mut().for_each(|playing| playing.chosen = Some(body));
    }

    /// Draws the joints, springs and colliders over the character, and gives them to be changed.
    pub fn expose_sway(&mut self) -> Option<&mut Sway> {
        let playing = self.playing.as_mut()?;
        playing.has_wires = true;
        Some(&mut playing.animator.sway)
    }

    /// A still of the face, which leaves the cores to the making of an avatar.
    pub fn hold(&mut self, ui: &Ui, area: Rect) {
        match (self.stage.picture(), &mut self.playing) {
            (Some(picture), Some(Playing { zoom: 0.0, .. })) => {
                self.easel.paint(ui.painter(), area, &gpu::view(picture))
            }
            (_, playing) => {
                playing.iter_mut().for_each(|playing| playing.zoom = 0.0);
                self.draw(ui, area);
            }
        }
    }

    pub fn show(&mut self, ui: &Ui, area: Rect) {
        let Some(playing) = &mut self.playing else { return };
        let pass = ui.ctx().cumulative_pass_nr();
        if self.next_pass.replace(pass + 1) == Some(pass) {
            // egui's `stable_dt` is only a guess after `news::wake`.
            let frame_s = ui.input(|input| input.unstable_dt);
            self.paces[playing.view()].note(frame_s);
            playing.advance(frame_s.min(LONGEST_FRAME_S));
        }
        self.draw(ui, area);
        news::wake(ui.ctx());
    }

    fn draw(&mut self, ui: &Ui, area: Rect) {
        let Some(playing) = &mut self.playing else { return };
        self.stage.set_actor(&playing.actor);
        let size = Vec2::new(area.width(), area.height()) * ui.pixels_per_point();
        let size = (size * (MAX_PIXELS / size.element_product()).sqrt().min(1.0)).as_uvec2();
        let shot = Shot {
            width: smoothstep(0.0, 1.0, playing.zoom),
            colliders: playing.has_wires,
            ..Shot::FACE
        };

        let wipe = smoothstep(0.0, REVEAL_S, playing.time_s as f32);
        playing.wiped.take_if(|_| wipe >= 1.0);
        let edge = area.min.y + playing.wiped.as_ref().map_or(1.0, |_| wipe) * area.height();
        let (shown, left) = area.split_top_bottom_at_y(edge);
        let quality = self.paces[playing.view()].quality();
        let picture = self.stage.draw(&playing.animator, shot, size, quality);
        self.easel.paint(&ui.painter_at(shown), area, &gpu::view(picture));
        if let Some(host) = &playing.wiped {
            self.easel.paint(&ui.painter_at(left), area, &gpu::view(host));
            for (width, strength) in [(22.0, 0.15), (10.0, 0.35), (3.0, 1.0)] {
                ui.painter().hline(
                    area.x_range(),
                    edge,
                    (width, theme::GO.gamma_multiply(strength)),
                );
            }
        }
    }

    /// Dragging turns the character, and there are buttons for that, the wind and the view.
    pub fn controls(&mut self, ui: &mut Ui, area: Rect, language: Language) {
        let Some(playing) = &mut self.playing else { return };
        playing.turn_rad +=
            ui.interact(area, ui.scope_id().with("stage"), Sense::DRAG).drag_delta().x
                * TURN_RAD_POINT;
        let corner = UiBuilder::new()
            .max_rect(area.shrink(theme::GAP))
            .layout(Layout::bottom_up(Align::Max));
        ui.scope_builder(corner, |ui| {
            let mut pressed = |symbol: &str, key: &str| {
                theme::chip(ui, &format!("{symbol} {}", language.say(key)), false)
            };
            if pressed("🔍", "button.zoom") {
                playing.chosen = Some(!playing.shows_body());
            }
            if pressed("🔄", "button.turn") {
                playing.turn_rad = ((playing.turn_rad / PI).round() + 1.0) * PI;
            }
            if pressed("💨", "button.wind") {
                playing.gust_s = GUST_S;
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kiosk::easel::Outline;

    #[test]
    fn slow_frames_lower_the_quality_but_do_not_slow_the_show() {
        let (gpu, data) = (gpu::for_tests(), tempfile::tempdir().unwrap());
        let maker = crate::scene::ActorBuilder::new(
            gpu,
            crate::avatar::AvatarBuilder::open(
                gpu,
                &crate::pack::for_tests(),
                crate::catalogue::for_tests().clone(),
                data.path(),
            )
            .unwrap()
            .into(),
        )
        .unwrap();
        let mut showcase =
            Showcase::new(Easel::new(gpu, wgpu::TextureFormat::Rgba8Unorm, Outline::Whole));
        showcase.engage(maker.host(&Look::for_host(crate::catalogue::for_tests())).unwrap());
        let (screen, area) = (egui::Context::default(), Rect::ZERO.expand(16.0));
        for frame in 0..=20 {
            let input = egui::RawInput { time: Some(0.1 * f64::from(frame)), ..Default::default() };
            screen.run_ui(input, |ui| showcase.show(ui, area)).drop_without_applying_deltas();
        }
        assert!((showcase.playing.unwrap().time_s - 2.0).abs() < 1e-3);
        assert!(showcase.paces[1].quality().scale < 1.0);
    }
}

//! Draws a screen's [`Picture`], which fills the screen behind its words.

use egui::epaint::RectShape;
use egui::{Align2, Color32, FontId, Rect, Shape, Stroke, TextureId, Ui, Vec2, vec2};

use super::emblem::Emblem;
use super::regions::Regions;
use super::screen_desc::{Picture, VisitorView};
use crate::kiosk::icon::Icon;
use crate::kiosk::paint::{self, CameraView, Sign, StageArea, Staging, Viewport};
use crate::kiosk::theme::{INSET, SIGN_WHITE, Themed};
use crate::kiosk::ui::picture_widgets::WHOLE;
use crate::kiosk::ui::viewport_controls;
use crate::mesh::smoothstep;

const FLASH_S: f32 = 0.45;
/// Of the portrait: its width over its height.
const PORTRAIT_ASPECT: f32 = 0.8;
const COUNTDOWN_RADIUS: f32 = 78.0;

/// What a screen's picture is drawn with.
pub struct Pictures<'a> {
    pub viewport: &'a mut Viewport,
    pub camera: &'a CameraView,
}

/// The screen has been shown for `age_s`.
pub fn show(
    ui: &mut Ui,
    picture: &Picture,
    regions: Regions,
    pictures: Pictures,
    view: &VisitorView,
    age_s: f32,
) {
    let Pictures { viewport, camera } = pictures;
    let screen = regions.screen;
    let beside_panel = StageArea { screen, subject: regions.subject };
    let alone = StageArea { screen, subject: portrait_frame(screen) };
    match *picture {
        Picture::None => {}
        Picture::Welcome => viewport.show_welcome(ui, beside_panel, regions.welcome_picture()),
        Picture::ScannedHost { is_online } => {
            viewport.show(ui, beside_panel, Staging::FACE);
            paint_scan(ui, regions.subject, age_s);
            let place = regions.subject.center_bottom() - vec2(0.0, 86.0);
            paint::paint_terms(ui.painter(), place, view.settings, is_online);
        }
        Picture::StillHost => viewport.show_still(ui, beside_panel),
        Picture::Camera(sign, done) => camera.show(ui, regions.camera(), done, sign),
        Picture::Reveal => {
            viewport.show_reveal(ui, beside_panel, regions.camera(), regions.panel.center())
        }
        Picture::Avatar(staging) => viewport.show(ui, beside_panel, staging),
        Picture::TouchableAvatar(staging) => {
            viewport.show(ui, beside_panel, staging);
            viewport_controls::show(ui, viewport, regions.subject, view.language);
            paint_progress(ui, regions.subject, view.is_restyling);
        }
        Picture::Viewfinder(seconds) => {
            viewport.show(ui, alone, Staging::FACE);
            paint_viewfinder(ui, alone.subject, seconds, age_s);
            show_own_picture(ui, camera, alone.subject);
        }
        Picture::Portrait => {
            viewport.show_still(ui, alone);
            paint_print(ui, alone.subject, view);
            if age_s < FLASH_S {
                ui.painter().rect_filled(
                    screen,
                    0.0,
                    Color32::WHITE.gamma_multiply(smoothstep(FLASH_S, 0.0, age_s)),
                );
                paint::request_frame(ui.ctx());
            }
        }
        Picture::KeptAvatar => {
            viewport.show(ui, beside_panel, Staging::SHOW);
            if let Some(portrait) = viewport.portrait() {
                paint_kept_print(
                    ui,
                    portrait.id(),
                    [alone.subject, print_place(regions.subject)],
                    age_s,
                );
            }
        }
    }
}

/// It fades in slowly, so that it is seen only for work that takes a while.
fn paint_progress(ui: &Ui, subject: Rect, is_busy: bool) {
    const RADIUS: f32 = 34.0;
    const FADE_S: f32 = 0.5;
    let faded = ui.ctx().animate_bool_with_time(ui.scope_id().with("restyling"), is_busy, FADE_S);
    let opacity = smoothstep(0.6, 1.0, faded);
    if opacity > 0.0 {
        let middle = subject.right_top() + vec2(-1.0, 1.0) * (RADIUS + INSET);
        ui.painter().circle_filled(middle, RADIUS, ui.colours().background.gamma_multiply(opacity));
        let ring = Rect::from_center_size(middle, Vec2::splat(1.3 * RADIUS));
        egui::Spinner::new().color(ui.colours().accent.gamma_multiply(opacity)).paint_at(ui, ring);
    }
}

/// The portrait as a print with a white border, which is being saved.
fn paint_print(ui: &Ui, frame: Rect, view: &VisitorView) {
    ui.painter().rect_stroke(frame, 4.0, (INSET, SIGN_WHITE), egui::StrokeKind::Inside);
    let emblem = Emblem::Waiting(Icon::Photo);
    let foot = frame.shrink(INSET).with_min_y(frame.max.y - emblem.height() - 3.0 * INSET);
    ui.painter().rect_filled(foot, 0.0, ui.colours().background);
    emblem.paint(ui, foot.center(), view);
}

/// The print shrinks from where the portrait was taken to where it then lies, a little askew.
fn paint_kept_print(ui: &Ui, portrait: TextureId, [from, to]: [Rect; 2], age_s: f32) {
    const FLIGHT_S: f32 = 0.7;
    const TILT_RAD: f32 = 0.07;
    let flown = smoothstep(0.0, FLIGHT_S, age_s);
    let (place, tilt_rad) = (from.lerp_towards(&to, flown), flown * TILT_RAD);
    let paper = place.expand(0.05 * place.width());
    let shadow =
        RectShape::filled(paper, 4.0, Color32::from_black_alpha(110)).with_blur_width(16.0);
    let picture = RectShape::filled(place, 0.0, Color32::WHITE).with_texture(portrait, WHOLE);
    for shape in [shadow, RectShape::filled(paper, 4.0, SIGN_WHITE), picture] {
        ui.painter().add(shape.with_angle(tilt_rad));
    }
}

/// In the upper right corner, as the logo has the left one.
fn print_place(subject: Rect) -> Rect {
    const HEIGHT: f32 = 220.0;
    let size = vec2(PORTRAIT_ASPECT * HEIGHT, HEIGHT);
    Align2::RIGHT_TOP.align_size_within_rect(size, subject.shrink(2.0 * INSET))
}

/// What the portrait will show.
fn portrait_frame(screen: Rect) -> Rect {
    let free = screen.shrink(INSET).with_min_y(screen.min.y + 5.0 * INSET);
    let height = free.height().min(free.width() / PORTRAIT_ASPECT);
    Rect::from_center_size(free.center(), vec2(PORTRAIT_ASPECT * height, height))
}

/// A line sweeps over the face.
fn paint_scan(ui: &Ui, subject: Rect, age_s: f32) {
    let side = subject.size().min_elem();
    let face = Rect::from_center_size(subject.lerp_inside([0.5, 0.41]), vec2(0.58, 0.68) * side);
    paint_corners(ui, face);
    let line_y = face.center().y + 0.42 * face.height() * (1.7 * age_s).sin();
    for (width, opacity) in [(26.0, 0.25), (6.0, 1.0)] {
        ui.painter().hline(
            face.x_range(),
            line_y,
            (width, ui.colours().accent.gamma_multiply(opacity)),
        );
    }
}

fn paint_corners(ui: &Ui, frame: Rect) {
    const ARM: f32 = 64.0;
    for corner in [frame.left_top(), frame.right_top(), frame.left_bottom(), frame.right_bottom()] {
        let inward = frame.center() - corner;
        let arms = vec![
            corner + vec2(ARM.copysign(inward.x), 0.0),
            corner,
            corner + vec2(0.0, ARM.copysign(inward.y)),
        ];
        ui.painter().add(Shape::line(arms, Stroke::new(8.0, SIGN_WHITE)));
    }
}

/// The camera's picture of the visitor, with an arrow to the character that copies them.
fn show_own_picture(ui: &Ui, camera: &CameraView, frame: Rect) {
    const RADIUS: f32 = 104.0;
    let beside = frame.left_center() + Vec2::LEFT * (RADIUS + 2.0 * INSET);
    let room = ui.max_rect().shrink(RADIUS + 1.5 * INSET);
    let middle = room.clamp(if room.aspect_ratio() > 1.0 {
        beside
    } else {
        frame.left_top() + Vec2::UP * INSET
    });
    let square = Rect::from_center_size(middle, Vec2::splat(2.0 * RADIUS));
    camera.show(ui, square, 0.0, Sign::Icon(Icon::Wink));
    let way = (frame.center() - middle).normalized();
    paint::paint_arrow(ui.painter(), &[34.0, 84.0].map(|gap| middle + way * (RADIUS + gap)));
}

fn paint_viewfinder(ui: &Ui, frame: Rect, seconds: u32, age_s: f32) {
    let painter = ui.painter();
    paint_corners(ui, frame);
    let beside = frame.right_center() + vec2(COUNTDOWN_RADIUS + 2.0 * INSET, 0.0);
    let above = frame.right_top() + vec2(-2.0 * INSET - COUNTDOWN_RADIUS, -INSET);
    let room = ui.max_rect().shrink(COUNTDOWN_RADIUS + INSET);
    let middle = room.clamp(if room.aspect_ratio() > 1.0 { beside } else { above });
    painter.circle_filled(middle, COUNTDOWN_RADIUS, ui.colours().background);
    painter.add(paint::arc(
        middle,
        COUNTDOWN_RADIUS + 10.0,
        1.0 - age_s.fract(),
        Stroke::new(8.0, SIGN_WHITE),
    ));
    let ink = ui.colours().text;
    Icon::Camera.paint(
        painter,
        middle + Vec2::UP * 0.48 * COUNTDOWN_RADIUS,
        0.66 * COUNTDOWN_RADIUS,
        ink,
    );
    let (place, font) = (
        middle + Vec2::DOWN * 0.3 * COUNTDOWN_RADIUS,
        FontId::proportional(1.15 * COUNTDOWN_RADIUS),
    );
    painter.text(place, Align2::CENTER_CENTER, seconds, font, ink);
}

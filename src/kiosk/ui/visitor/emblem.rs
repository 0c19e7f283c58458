//! The picture above a sheet's headline, which says the same as the words. It has no filled background,
//! so that nobody takes it for a button.

use std::f32::consts::TAU;

use egui::{Pos2, Shape, Stroke, Ui, Vec2, vec2};

use super::screen_desc::VisitorView;
use crate::kiosk::icon::Icon;
use crate::kiosk::paint::{self, Example};
use crate::kiosk::theme::{SIGN_RED, Themed};

const RADIUS: f32 = 76.0;
const EXAMPLE_RADIUS: f32 = 96.0;

#[derive(Clone, Copy)]
pub enum Emblem {
    Icon(Icon),
    /// What has been done.
    Done(Icon),
    /// What the visitor has only to wait for.
    Waiting(Icon),
    /// What to tell the staff.
    CallStaff([Icon; 2]),
    /// A face, its hair and its clothes go into the bin, and the scan begins again.
    Rescan,
    /// What went wrong in a scan, and how it should be.
    Correction([Example; 2]),
}

impl Emblem {
    pub fn height(self) -> f32 {
        match self {
            Self::CallStaff(_) => paint::CALL_STAFF_HEIGHT,
            Self::Correction(_) => 2.0 * EXAMPLE_RADIUS,
            _ => 2.0 * RADIUS,
        }
    }

    pub fn paint(self, ui: &Ui, middle: Pos2, view: &VisitorView) {
        let (painter, colours, time_s) = (ui.painter(), ui.colours(), ui.input(|input| input.time));
        let plain =
            |icon: Icon, middle: Pos2| icon.paint(painter, middle, 1.7 * RADIUS, colours.text);
        match self {
            Self::Icon(icon) => plain(icon, middle),
            Self::Done(icon) => {
                plain(icon, middle);
                let corner = middle + vec2(0.62, 0.5) * RADIUS;
                painter.circle_filled(corner, 0.48 * RADIUS, colours.background);
                Icon::Check.paint(painter, corner, 0.85 * RADIUS, colours.accent);
            }
            Self::Waiting(icon) => {
                let [left, right] = [-1.15, 1.15].map(|side| middle + vec2(side * RADIUS, 0.0));
                plain(icon, left);
                Icon::Wait.paint(painter, right, 1.1 * RADIUS, colours.text);
                let on_ring = |step: u32| {
                    let turns = (0.5 * time_s).fract() as f32 + step as f32 / 60.0;
                    right + Vec2::angled(TAU * turns) * (RADIUS - 5.0)
                };
                let ring = (0..=40).map(on_ring).collect();
                painter.add(Shape::line(ring, Stroke::new(10.0, colours.accent)));
            }
            Self::CallStaff(said) => paint::paint_call_staff(painter, middle, said, time_s),
            Self::Correction(examples) => {
                view.demonstrator.paint_correction(painter, middle, EXAMPLE_RADIUS, examples, 1.0)
            }
            Self::Rescan => {
                let at = |x: f32, y: f32| middle + vec2(x, y) * RADIUS;
                for (icon, x, y) in [
                    (Icon::Face, -2.35, -0.45),
                    (Icon::Hair, -1.6, -0.7),
                    (Icon::Outfit, -0.85, -0.45),
                ] {
                    icon.paint(painter, at(x, y), 0.72 * RADIUS, colours.text);
                }
                Icon::Bin.paint(painter, at(-1.6, 0.45), 1.25 * RADIUS, SIGN_RED);
                Icon::Forward.paint(painter, at(-0.05, 0.2), 0.7 * RADIUS, colours.muted);
                Icon::Again.paint(painter, at(1.55, 0.0), 2.3 * RADIUS, colours.notice);
                Icon::FaceScan.paint(painter, at(1.55, 0.0), 0.9 * RADIUS, colours.text);
            }
        }
        if matches!(self, Self::Waiting(_) | Self::CallStaff(_)) {
            // Slow enough to leave the processor to what is waited for.
            ui.ctx().request_repaint_after_secs(0.08);
        }
    }
}

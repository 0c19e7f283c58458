//! The picture above a sheet's headline, which says what the words do.

use std::f32::consts::TAU;

use egui::{Pos2, Shape, Stroke, Ui, Vec2, vec2};

use crate::kiosk::icon::Icon;
use crate::kiosk::paint;
use crate::kiosk::theme::Themed;

const RADIUS: f32 = 76.0;

#[derive(Clone, Copy)]
pub enum Emblem {
    Icon(Icon),
    /// What has been done.
    Done(Icon),
    /// What the visitor has only to wait for.
    Waiting(Icon),
    /// What to tell the staff.
    CallStaff([Icon; 2]),
}

impl Emblem {
    pub fn height(self) -> f32 {
        match self {
            Self::CallStaff(_) => paint::CALL_STAFF_HEIGHT,
            _ => 2.0 * RADIUS,
        }
    }

    pub fn paint(self, ui: &Ui, middle: Pos2) {
        let (painter, colours, time_s) = (ui.painter(), ui.colours(), ui.input(|input| input.time));
        let disc = |icon: Icon, middle: Pos2| {
            painter.circle_filled(middle, RADIUS, colours.raised);
            icon.paint(painter, middle, 1.2 * RADIUS, colours.text);
        };
        let [left, right] = [-1.15, 1.15].map(|side| middle + vec2(side * RADIUS, 0.0));
        match self {
            Self::Icon(icon) => disc(icon, middle),
            Self::Done(icon) => {
                disc(icon, left);
                painter.circle_filled(right, RADIUS, colours.accent);
                Icon::Check.paint(painter, right, 1.2 * RADIUS, colours.on_accent);
            }
            Self::Waiting(icon) => {
                disc(icon, left);
                disc(Icon::Wait, right);
                let on_ring = |step: u32| {
                    let turns = (0.5 * time_s).fract() as f32 + step as f32 / 60.0;
                    right + Vec2::angled(TAU * turns) * (RADIUS - 5.0)
                };
                let ring = (0..=40).map(on_ring).collect();
                painter.add(Shape::line(ring, Stroke::new(10.0, colours.accent)));
            }
            Self::CallStaff(said) => paint::paint_call_staff(painter, middle, said, time_s),
        }
        if matches!(self, Self::Waiting(_) | Self::CallStaff(_)) {
            // Slow enough to leave the processor to what is waited for.
            ui.ctx().request_repaint_after_secs(0.08);
        }
    }
}

//! Where things go on a visitor's screen. The panel is beside the character on a wide screen, and below
//! it on a tall one.

use egui::{Rect, Vec2, pos2, vec2};

use crate::kiosk::paint::STRIP_SIZE;
use crate::kiosk::theme::{BUTTON_HEIGHT, INSET};

const PANEL_WIDTH: f32 = 484.0;
const PANEL_HEIGHT: f32 = 530.0;
/// The room for a headline and one line, at the top.
const BANNER_HEIGHT: f32 = 124.0;

#[derive(Clone, Copy)]
pub struct Regions {
    pub screen: Rect,
    /// Where the character is, while there is a panel.
    pub subject: Rect,
    /// For a sheet, or for the choices.
    pub panel: Rect,
}

impl Regions {
    pub fn of(screen: Rect) -> Self {
        let (subject, panel) = if screen.aspect_ratio() > 1.0 {
            screen.split_left_right_at_x(screen.max.x - PANEL_WIDTH - 2.0 * INSET)
        } else {
            screen.split_top_bottom_at_y(screen.max.y - PANEL_HEIGHT - 2.0 * INSET)
        };
        Self { screen, subject, panel: panel.shrink(INSET) }
    }

    pub fn is_wide(self) -> bool {
        self.screen.aspect_ratio() > 1.0
    }

    /// The camera's picture. It is in the middle, so that a visitor who watches it faces the camera.
    pub fn camera(self) -> Rect {
        let below_on_tall = STRIP_SIZE.y + BUTTON_HEIGHT + 4.0 * INSET;
        let bottom = if self.is_wide() { 2.0 * INSET } else { below_on_tall };
        let free = Rect::from_min_max(
            self.screen.min + vec2(2.5 * INSET, BANNER_HEIGHT + INSET),
            self.screen.max - vec2(2.5 * INSET, bottom),
        );
        Rect::from_center_size(free.center(), Vec2::splat(free.size().min_elem()))
    }

    /// The small picture from which the welcome screen's face comes.
    pub fn welcome_picture(self) -> Rect {
        Rect::from_min_size(
            self.subject.min + vec2(INSET, 2.5 * INSET),
            Vec2::splat(0.26 * self.subject.size().min_elem()),
        )
    }

    /// The one button of a screen that has a banner.
    pub fn banner_button(self) -> Rect {
        let beside_camera = (self.screen.width() - self.camera().width()) / 2.0;
        let width =
            if self.is_wide() { beside_camera.min(320.0) } else { 0.6 * self.screen.width() };
        let corner = self.screen.max - Vec2::splat(INSET);
        Rect::from_min_max(pos2(corner.x - width, corner.y - BUTTON_HEIGHT), corner)
    }
}

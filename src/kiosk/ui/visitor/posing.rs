//! The countdown in which a visitor strikes a pose for their portrait, and the flash that ends it.

use super::screen_desc::{ButtonDesc, Picture, ScreenDesc, VisitorView};

pub fn describe<'a>(view: &VisitorView) -> ScreenDesc<'a> {
    ScreenDesc::banner(Picture::Viewfinder(view.flow.countdown()), view.text("visit.pose"))
        .corner_button(ButtonDesc::CANCEL)
}

pub fn describe_saving<'a>(view: &VisitorView) -> ScreenDesc<'a> {
    ScreenDesc::banner(Picture::Portrait, view.text("visit.saving"))
}

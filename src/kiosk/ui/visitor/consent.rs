//! Says what is measured and kept, and asks for consent.

use super::card::{Card, CardButton, Picture, VisitorView};
use crate::kiosk::flow::Action;
use crate::kiosk::icon::Icon;
use crate::visits::Terms;

pub fn card<'a>(view: &VisitorView) -> Card<'a> {
    let settings = view.settings;
    let (video_icon, video) = match settings.keep_recordings {
        true => (Icon::Film, "consent.video"),
        false => (Icon::NoFilm, "consent.no_video"),
    };
    let mut card = Card::sheet(Picture::Host, view.text("consent.headline"))
        .icon_line(Icon::Camera, view.text("consent.scan"))
        .icon_line(Icon::Clock, view.language.format("consent.keep", settings.keep_hours.0))
        .icon_line(video_icon, view.text(video));
    if let Terms { public: Some(_), link_hours: Some(hours), keep_hours, .. } =
        settings.terms(view.language.code())
    {
        let public = view.language.format("consent.public", hours.min(keep_hours));
        card = card.icon_line(Icon::Globe, public);
    }
    card.button(CardButton::new(Action::Agree, Icon::Check, "button.agree").primary())
        .button(CardButton::new(Action::Decline, Icon::Cross, "button.decline"))
}

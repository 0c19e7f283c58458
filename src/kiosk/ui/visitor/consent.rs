//! Says what is measured and kept, and asks for consent.

use super::event_notice;
use super::screen_desc::{ButtonDesc, Picture, ScreenDesc, VisitorView};
use crate::kiosk::flow::Action;
use crate::kiosk::icon::Icon;
use crate::visits::Terms;

pub fn describe<'a>(view: &'a VisitorView) -> ScreenDesc<'a> {
    let words = Terms::new(view.settings, view.catalogue, view.language).consent;
    let video_icon = if view.settings.keep_recordings { Icon::Video } else { Icon::NoVideo };
    let picture = Picture::ScannedHost { is_online: words.online.is_some() };
    let mut desc = ScreenDesc::sheet(picture, words.question.clone())
        .icon_line(Icon::FaceScan, words.camera.clone())
        .icon_line(Icon::Clock, words.storage.clone())
        .icon_line(video_icon, words.video.clone());
    if let Some(online) = &words.online {
        desc = desc.icon_line(Icon::Globe, online.clone());
    }
    if [&words.text, &words.children, &words.responsible, &words.privacy_link]
        .iter()
        .any(|it| it.is_some())
    {
        desc.picture = Picture::StillHost;
        desc.aside = Some(Box::new(move |ui, place| {
            event_notice::show(ui, place, &words, view);
            Vec::new()
        }));
    }
    desc.button(ButtonDesc::new(Action::Agree, Icon::Check, "button.agree").primary())
        .button(ButtonDesc::new(Action::Decline, Icon::Cross, "button.decline"))
}

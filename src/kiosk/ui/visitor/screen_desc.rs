//! What a visitor's screen is given, and what it describes: one picture, a few words, and buttons.

use std::collections::HashMap;

use egui::load::SizedTexture;
use egui::{Rect, TextureHandle, Ui};

use super::emblem::Emblem;
use crate::avatar::Look;
use crate::catalogue::Catalogue;
use crate::kiosk::choices::Choice;
use crate::kiosk::flow::{Action, Flow};
use crate::kiosk::icon::Icon;
use crate::kiosk::paint::{Demonstrator, Sign, Staging};
use crate::kiosk::ui::ScreenBadge;
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::picture_widgets::Tone;
use crate::kiosk::ui::single_key::{KeyBinding, KeyBindings};
use crate::language::Language;
use crate::visits::Settings;

/// By the kind of item and its name.
pub type ChoicePictures = HashMap<(Choice, String), TextureHandle>;

/// The state that a visitor's screen may read.
pub struct VisitorView<'a> {
    pub flow: &'a Flow,
    pub catalogue: &'a Catalogue,
    pub badge: &'a ScreenBadge,
    pub settings: &'a Settings,
    pub language: &'a Language,
    /// What the visitor has chosen so far.
    pub look: &'a Look,
    /// The names of the styles of motion capture.
    pub styles: &'a [String],
    pub choice_pictures: &'a ChoicePictures,
    pub demonstrator: &'a Demonstrator,
    /// Their head as the camera saw it: a texture, and the part of it to show.
    pub own_picture: Option<(SizedTexture, Rect)>,
    pub is_revealing: bool,
    /// Whether the avatar is not yet in the look that they have chosen.
    pub is_restyling: bool,
    /// The phrase that says that this is no real visit: a rehearsal, a recording or the demo.
    pub caption: Option<&'static str>,
}

impl VisitorView<'_> {
    pub(super) fn text(&self, phrase: &str) -> String {
        self.language.text(phrase).into()
    }
}

/// A screen's own widgets, which fill the place that they are given.
pub struct Body<'a> {
    pub height: f32,
    pub show: ShowBody<'a>,
}

type ShowBody<'a> = Box<dyn FnOnce(&mut Ui, Rect) -> Vec<UiCommand> + 'a>;

pub struct ScreenDesc<'a> {
    pub picture: Picture,
    pub layout: ScreenLayout,
    /// Above the headline of a sheet.
    pub emblem: Option<Emblem>,
    pub headline: String,
    pub lines: Vec<Line>,
    /// For the staff, and so in English.
    pub small_print: Option<String>,
    pub body: Option<Body<'a>>,
    /// Fills the place of the character, beside the sheet.
    pub aside: Option<ShowBody<'a>>,
    /// The way on comes first.
    pub buttons: Vec<ButtonDesc>,
    /// Small ones in the bottom left corner, from the bottom up, for what is seldom wanted.
    pub corner_buttons: Vec<ButtonDesc>,
    /// What a tap beside the sheet does.
    pub tap_beside: Option<Action>,
    pub keys: KeyBindings,
    /// The button that a long press of the single key would choose.
    pub marked: Option<Action>,
    /// The button that does what the time-out will. It shows the seconds that are left.
    pub timed: Option<Action>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScreenLayout {
    /// The words and buttons are on a sheet: beside the character, or else in the middle.
    Sheet,
    /// The words are at the top, and the picture has the whole screen.
    Banner,
    /// The words are above the character, and the body fills the place of a sheet.
    Panel,
}

pub enum Picture {
    None,
    /// A face that becomes the host.
    Welcome,
    /// The host, under a drawing of the scan and the terms that the visitor is asked to agree to.
    ScannedHost {
        is_online: bool,
    },
    /// Its last picture, behind something that is to be read.
    StillHost,
    /// With how far round its ring is filled, from 0 to 1.
    Camera(Sign, f32),
    Reveal,
    Avatar(Staging),
    /// The same, which the visitor may turn and blow on.
    TouchableAvatar(Staging),
    /// The face beside the camera's picture, with the seconds to its portrait.
    Viewfinder(u32),
    /// The last picture of the face, after a flash.
    Portrait,
    /// The show, with a print of the portrait.
    KeptAvatar,
}

pub struct Line {
    pub icon: Option<Icon>,
    pub text: String,
}

#[derive(Clone, Copy)]
pub struct ButtonDesc {
    pub action: Action,
    pub icon: Icon,
    pub phrase: &'static str,
    pub tone: Tone,
}

impl ButtonDesc {
    pub const CANCEL: Self = Self::new(Action::Cancel, Icon::Cross, "button.cancel");
    pub const DELETE: Self = Self::new(Action::Delete, Icon::Bin, "button.delete");
    pub const DONE: Self = Self::new(Action::Done, Icon::Home, "button.done").primary();
    pub const KEEP: Self = Self::new(Action::Keep, Icon::Camera, "button.keep").primary();
    pub const RETAKE: Self = Self::new(Action::Retake, Icon::Rescan, "button.retake");

    pub const fn new(action: Action, icon: Icon, phrase: &'static str) -> Self {
        Self { action, icon, phrase, tone: Tone::Plain }
    }

    pub const fn primary(self) -> Self {
        Self { tone: Tone::Primary, ..self }
    }

    pub fn binding(self) -> Option<KeyBinding> {
        Some(KeyBinding { phrase: self.phrase, command: UiCommand::Act(self.action) })
    }
}

impl<'a> ScreenDesc<'a> {
    pub fn sheet(picture: Picture, headline: String) -> Self {
        Self {
            picture,
            layout: ScreenLayout::Sheet,
            emblem: None,
            headline,
            lines: Vec::new(),
            small_print: None,
            body: None,
            aside: None,
            buttons: Vec::new(),
            corner_buttons: Vec::new(),
            tap_beside: None,
            keys: KeyBindings::default(),
            marked: None,
            timed: None,
        }
    }

    pub fn banner(picture: Picture, headline: String) -> Self {
        Self { layout: ScreenLayout::Banner, ..Self::sheet(picture, headline) }
    }

    /// A sheet with no picture.
    pub fn notice(emblem: Emblem, headline: String) -> Self {
        Self { emblem: Some(emblem), ..Self::sheet(Picture::None, headline) }
    }

    /// Whether it counts down to its time-out by itself, and so needs no warning.
    pub fn shows_time_left(&self) -> bool {
        self.timed.is_some() || matches!(self.picture, Picture::Camera(Sign::ComeBack(_), _))
    }

    pub fn line(mut self, text: String) -> Self {
        self.lines.push(Line { icon: None, text });
        self
    }

    pub fn icon_line(mut self, icon: Icon, text: String) -> Self {
        self.lines.push(Line { icon: Some(icon), text });
        self
    }

    pub fn body(
        self,
        height: f32,
        show: impl FnOnce(&mut Ui, Rect) -> Vec<UiCommand> + 'a,
    ) -> Self {
        Self { body: Some(Body { height, show: Box::new(show) }), ..self }
    }

    /// A press of the single key does what the primary button does, and a long press what another does.
    pub fn button(mut self, button: ButtonDesc) -> Self {
        self.buttons.push(button);
        self.bound_to(button)
    }

    pub fn corner_button(mut self, button: ButtonDesc) -> Self {
        self.corner_buttons.push(button);
        self.bound_to(button)
    }

    fn bound_to(mut self, button: ButtonDesc) -> Self {
        let gesture =
            if button.tone == Tone::Primary { &mut self.keys.press } else { &mut self.keys.hold };
        *gesture = button.binding();
        self
    }
}

//! The visitor's screens, a file each. A screen is a function from the state to a [`ScreenDesc`].

mod attract;
mod away;
mod confirming;
mod consent;
mod emblem;
mod event_notice;
mod kept;
mod key_focus;
mod key_help;
mod look_editor;
mod posing;
mod positioning;
mod regions;
mod scan_refused;
mod scanning;
mod screen_desc;
mod screen_layout;
mod screen_picture;
mod sheet;
mod showing;
mod slider_pictures;
mod sliders;
mod status_screens;

use std::mem::{Discriminant, discriminant};

use egui::Ui;

use self::emblem::Emblem;
pub use self::key_focus::KeyFocus;
use self::look_editor::LookEditor;
use self::screen_desc::ScreenDesc;
pub use self::screen_desc::{ChoicePictures, VisitorView};
pub use self::screen_picture::Pictures;
use super::command::UiCommand;
use super::single_key::SingleKey;
use crate::kiosk::flow::State;
use crate::kiosk::icon::Icon;

/// What the screens remember from frame to frame. Each visitor gets a new one.
#[derive(Default)]
pub struct VisitorUi {
    pub single_key: SingleKey,
    look_editor: LookEditor,
    /// Which screen is shown, and since when.
    shown: Option<(ScreenId, f64)>,
}

/// The kind of state, and whether the reveal is running and the face is hidden.
type ScreenId = (Discriminant<State>, [bool; 2]);

impl VisitorUi {
    /// A new avatar's choices begin on the first tab.
    pub fn reset_look_editor(&mut self) {
        self.look_editor = LookEditor::default();
    }

    pub fn move_key_focus(&mut self, focus: KeyFocus) {
        self.look_editor.move_key_focus(focus);
    }

    pub fn show(&mut self, ui: &mut Ui, view: &VisitorView, pictures: Pictures) -> Vec<UiCommand> {
        let now_s = ui.input(|input| input.time);
        let screen =
            (discriminant(view.flow.state()), [view.is_revealing, view.flow.is_face_hidden()]);
        self.shown.take_if(|(shown, _)| *shown != screen);
        let age_s = (now_s - self.shown.get_or_insert((screen, now_s)).1) as f32;
        let desc = describe(view, &mut self.look_editor, self.single_key.is_used, age_s);
        screen_layout::show(ui, desc, view, pictures, &mut self.single_key, age_s)
    }
}

fn describe<'a>(
    view: &'a VisitorView,
    editor: &'a mut LookEditor,
    has_key: bool,
    age_s: f32,
) -> ScreenDesc<'a> {
    match view.flow.state() {
        // That screen hides its code by itself, a little later.
        State::Kept(visit) => kept::describe(view, visit),
        _ if view.flow.is_face_hidden() => away::describe(view, "visit.character_waits"),
        State::Attract | State::Operator => attract::describe(view),
        State::Consent => consent::describe(view),
        State::Positioning(hint) => positioning::describe(view, *hint),
        State::Countdown => scanning::describe_countdown(view),
        State::Scanning { cue, done } => scanning::describe(view, *cue, *done),
        State::Building => showing::describe_reveal(),
        State::Showing(_) if view.is_revealing => showing::describe_reveal(),
        State::Refused(refusal) => scan_refused::describe(view, *refusal),
        State::Showing(save_error) => {
            showing::describe(view, save_error.as_deref(), editor, has_key, age_s)
        }
        State::Posing => posing::describe(view),
        State::Confirming { question, is_yes_marked } => {
            confirming::describe(view, question, has_key.then_some(*is_yes_marked))
        }
        State::Saving => posing::describe_saving(view),
        State::Deleting => status_screens::deleting(view),
        State::Deleted => status_screens::deleted(view),
        State::NoCamera(reason) => status_screens::paused(
            view,
            Emblem::CallStaff([Icon::NoCamera, Icon::Warning]),
            "visit.no_camera",
            reason,
        )
        .line(view.text("hint.ask_staff")),
        State::Failed(reason) => {
            status_screens::paused(view, Emblem::Waiting(Icon::Again), "visit.failed", reason)
        }
        State::OutOfOrder(reason) => status_screens::paused(
            view,
            Emblem::CallStaff([Icon::Repair, Icon::Warning]),
            "visit.out_of_order",
            reason,
        ),
    }
}

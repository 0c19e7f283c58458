//! What a screen can ask of the booth.

use crate::avatar::{Blending, Look};
use crate::kiosk::flow::Action;
use crate::kiosk::ui::visitor::KeyFocus;
use crate::kiosk::workers::{ExportRequest, OperatorRequest};
use crate::language::Language;

#[derive(Clone)]
pub enum UiCommand {
    Act(Action),
    /// For this visitor only.
    SetLanguage(Language),
    /// The visitor's avatar.
    Restyle(Look, Blending),
    /// Restyles it by chance.
    Surprise(Blending),
    RestyleHost(Look),
    /// Moves the mark of the single key among the choices.
    MoveKeyFocus(KeyFocus),
    Operator(OperatorRequest),
    Export(ExportRequest),
    CancelExport,
    /// Puts the character of the kept visit with this code on the stage.
    ShowKept(String),
    TestSound,
    MeasureSheet,
    CancelSheet,
}

//! What a screen can ask of the booth.

use crate::avatar::{Blending, Look};
use crate::kiosk::flow::Action;
use crate::kiosk::paint::Framing;
use crate::kiosk::workers::{ExportRequest, OperatorRequest};
use crate::language::Language;

#[derive(Clone)]
pub enum UiCommand {
    Act(Action),
    /// For this visitor only.
    SetLanguage(Language),
    /// The visitor's avatar.
    Restyle(Look, Blending),
    RestyleHost(Look),
    SetFraming(Framing),
    Operator(OperatorRequest),
    Export(ExportRequest),
    CancelExport,
    MeasureSheet,
    CancelSheet,
}

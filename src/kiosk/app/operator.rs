//! Opens, shows and closes the operator's panel, and does what only it asks for.

use super::Kiosk;
use crate::audio::Earcon;
use crate::kiosk::flow::{CaptureMode, State};
use crate::kiosk::sound::SoundCommand;
use crate::kiosk::theme;
use crate::kiosk::ui::operator::{LiveHealth, OperatorPanel, OperatorView};
use crate::kiosk::ui::{self, UiCommand};
use crate::kiosk::workers::{OperatorRequest, StorageRequest};

impl Kiosk {
    pub(super) fn open_panel(&mut self) {
        self.operator_panel = Some(OperatorPanel::default());
        self.workers.storage.send(StorageRequest::Operator(OperatorRequest::HasPin));
    }

    /// Whoever it had put on the stage leaves with it.
    pub(super) fn close_panel(&mut self) {
        if self.operator_panel.take().is_some() {
            self.viewport.reset();
        }
    }

    pub(super) fn show_panel(&mut self, ui: &mut egui::Ui) -> Vec<UiCommand> {
        let Some(panel) = &mut self.operator_panel else { return Vec::new() };
        let english = self.catalogue.language(Some("en"));
        let view = OperatorView {
            catalogue: &self.catalogue,
            badge: &self.badge,
            settings: &self.settings,
            health: LiveHealth {
                camera_fault: self.camera_fault.as_deref(),
                scan_advice: &self.scan_advice,
                has_loudspeaker: self
                    .workers
                    .sound
                    .as_ref()
                    .is_some_and(|sound| sound.has_device()),
                names_responsible: self.catalogue.branding.responsible.is_some(),
                source: self.source_phrase.map(|phrase| english.text(phrase)),
                outage: self.flow.outage(),
            },
            export: self.export.as_ref(),
            sheet_view: self.is_measuring_sheet.then_some(&self.camera_view),
        };
        let commands = panel.show(ui, &view, &mut self.viewport);
        if let Some(warning) = self.flow.timeout_warning() {
            ui::show_timeout_warning(ui, warning, ui.max_rect().shrink(theme::INSET), english);
        }
        commands
    }

    /// What the camera is used for, if the panel needs it.
    pub(super) fn panels_capture_mode(&self) -> Option<CaptureMode> {
        let panel =
            self.operator_panel.as_ref().filter(|_| *self.flow.state() == State::Operator)?;
        match self.is_measuring_sheet {
            true => Some(CaptureMode::WhiteSheet),
            // The pack, which the camera's thread needs, may be what is missing.
            false => {
                (panel.shows_camera() && self.flow.outage().is_none()).then_some(CaptureMode::SetUp)
            }
        }
    }

    pub(super) fn test_sound(&mut self) {
        let sound = self.workers.sound.as_ref().filter(|sound| sound.has_device());
        let outcome = match sound {
            _ if self.settings.volume.0 == 0 => Err("The volume is off".into()),
            None => Err(format!(
                "There is no sound on `{}`. Plug a loudspeaker in",
                self.settings.sound_device
            )),
            Some(sound) => {
                for command in
                    [SoundCommand::Signal(Earcon::Left, 0), SoundCommand::Say("cue.turn_left")]
                {
                    sound.send(command, self.catalogue.language(Some("en")));
                }
                Ok("You should hear a tone on your left, and a voice".into())
            }
        };
        if let Some(panel) = &mut self.operator_panel {
            panel.set_outcome(Some(outcome));
        }
    }
}

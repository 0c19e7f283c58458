//! Starts and ends the measuring of the operator's white sheet.

use super::Kiosk;
use crate::capture::camera::white_sheet::SheetResult;
use crate::kiosk::workers::{OperatorRequest, StorageRequest};

impl Kiosk {
    pub(super) fn start_sheet(&mut self) {
        self.set_measuring_sheet(self.source_phrase.is_none());
        if let Some(panel) = &mut self.operator_panel {
            let refusal = "A white sheet needs a live camera, not a recording or the demo";
            panel.set_outcome(self.source_phrase.map(|_| Err(refusal.into())));
        }
    }

    pub(super) fn finish_sheet(&mut self, outcome: Result<SheetResult, String>) {
        self.set_measuring_sheet(false);
        if let Ok(result) = &outcome {
            let mut settings = self.settings.clone();
            settings.camera.set_fixed_exposure(Some(result.values));
            let request = OperatorRequest::SaveSettings(settings);
            self.workers.storage.send(StorageRequest::Operator(request));
        }
        let summary = match outcome {
            Ok(SheetResult { has_cast: false, .. }) => Ok("The sheet is measured".into()),
            Ok(_) => {
                Err("The sheet is measured, but the light's colour is beyond the camera".into())
            }
            Err(reason) => Err(format!("Nothing is changed: {reason}")),
        };
        if let Some(panel) = &mut self.operator_panel {
            panel.set_outcome(Some(summary));
        }
    }

    pub(super) fn set_measuring_sheet(&mut self, is_measuring: bool) {
        self.is_measuring_sheet = is_measuring;
        self.sync_with_state();
    }
}

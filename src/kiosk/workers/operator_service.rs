//! Answers the operator's panel, on the storage worker's thread.

use image::{DynamicImage, RgbImage};
use jiff::{Timestamp, ZonedDateTime};

use super::data_folder::DataFolder;
use super::events::{EventSender, OperatorReply, Overview, THUMBNAIL_PX, WorkerEvent, with_causes};
use crate::export::PORTRAIT_FILE;
use crate::visits::{self, Counts, PinLock, Settings, VisitError};

#[derive(Clone)]
pub enum OperatorRequest {
    HasPin,
    /// If there is no PIN yet, this becomes it.
    EnterPin(String),
    Overview,
    Thumbnail(String),
    /// The visits with exactly these codes.
    Delete(Vec<String>),
    SaveSettings(Settings),
    ConfirmClock,
}

#[derive(Default)]
pub struct OperatorService {
    /// Kept between guesses, so that they are slowed on a full disk too.
    pin_lock: Option<PinLock>,
}

impl OperatorService {
    pub fn handle(
        &mut self,
        request: OperatorRequest,
        folder: &mut DataFolder,
        events: &EventSender,
    ) {
        let changes_overview = matches!(
            request,
            OperatorRequest::Delete(_)
                | OperatorRequest::SaveSettings(_)
                | OperatorRequest::ConfirmClock
        );
        let answer = self.answer(request, folder).unwrap_or_else(|error| {
            WorkerEvent::Operator(OperatorReply::Finished(Err(with_causes(&error))))
        });
        if changes_overview {
            events.send(WorkerEvent::Operator(OperatorReply::Overview(overview(folder))));
        }
        events.send(answer);
    }

    fn answer(
        &mut self,
        request: OperatorRequest,
        folder: &mut DataFolder,
    ) -> Result<WorkerEvent, VisitError> {
        Ok(WorkerEvent::Operator(match request {
            OperatorRequest::HasPin => OperatorReply::HasPin(self.pin_lock(folder)?.is_set()),
            OperatorRequest::EnterPin(pin) => {
                OperatorReply::PinChecked(self.pin_lock(folder)?.enter(&pin, Timestamp::now())?)
            }
            OperatorRequest::Overview => OperatorReply::Overview(overview(folder)),
            OperatorRequest::Thumbnail(code) => {
                let picture = thumbnail(folder, &code);
                OperatorReply::Thumbnail(code, picture)
            }
            OperatorRequest::Delete(codes) => {
                folder.store.delete(&codes)?;
                OperatorReply::Finished(Ok(format!("Deleted {}", codes.len())))
            }
            OperatorRequest::ConfirmClock => {
                folder.confirm_clock()?;
                OperatorReply::Finished(Ok("The clock is confirmed".into()))
            }
            OperatorRequest::SaveSettings(settings) => {
                folder.save_settings(&settings)?;
                return Ok(WorkerEvent::SettingsSaved(settings));
            }
        }))
    }

    fn pin_lock(&mut self, folder: &DataFolder) -> Result<&mut PinLock, VisitError> {
        let lock = match self.pin_lock.take() {
            Some(lock) => lock,
            None => PinLock::load(folder.store.data_folder())?,
        };
        Ok(self.pin_lock.insert(lock))
    }
}

/// Brings the folder up to date first.
fn overview(folder: &mut DataFolder) -> Overview {
    folder.maintain();
    let data = folder.store.data_folder();
    let now = ZonedDateTime::now();
    Overview {
        data: data.into(),
        inventory: folder.inventory.clone(),
        problems: folder.problems.clone(),
        clock: now.strftime("%A %Y-%m-%d %H:%M").to_string(),
        counts_today: Counts::load(data).map(|counts| counts.on(now.date())).unwrap_or_default(),
        free_bytes: visits::free_bytes(data).ok(),
        export_places: folder.export_places.clone(),
        share_address: folder.share_address(),
    }
}

/// Black if the portrait cannot be read.
fn thumbnail(folder: &DataFolder, code: &str) -> RgbImage {
    let portrait = image::open(folder.store.folder_of(code).join(PORTRAIT_FILE));
    let portrait = portrait.unwrap_or_else(|_| DynamicImage::new_rgb8(1, 1));
    portrait.thumbnail_exact(THUMBNAIL_PX[0], THUMBNAIL_PX[1]).into_rgb8()
}

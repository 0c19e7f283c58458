//! Answers the operator's panel, on the storage worker's thread.

use std::path::{Path, PathBuf};

use image::{DynamicImage, RgbImage};
use jiff::{Timestamp, ZonedDateTime};

use super::data_folder::DataFolder;
use super::events::{EventSender, OperatorReply, Overview, THUMBNAIL_PX, WorkerEvent, with_causes};
use crate::export::PORTRAIT_FILE;
use crate::support::{self, Check};
use crate::visits::{self, Counts, Period, PinLock, Settings, VisitError};

/// It tells a spreadsheet that a CSV file is in UTF-8.
const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone)]
pub enum OperatorRequest {
    HasPin,
    CheckSetupCode(String),
    /// Sets the first PIN.
    ChoosePin {
        setup_code: String,
        pin: String,
    },
    EnterPin(String),
    Overview,
    Thumbnail(String),
    /// The visits with exactly these codes.
    Delete(Vec<String>),
    SaveSettings(Settings),
    ConfirmClock,
    /// Lists this folder's subfolders.
    ListFolders(PathBuf),
    FindEvents,
    /// The event in this folder, or none.
    UseEvent(Option<PathBuf>),
    /// Into this folder, like the next.
    SaveReport(PathBuf),
    /// With how the camera's stream is.
    SaveSupportBundle(PathBuf, Check),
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
                | OperatorRequest::UseEvent(_)
        );
        let answer = self.answer(request, folder, events).unwrap_or_else(|error| {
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
        events: &EventSender,
    ) -> Result<WorkerEvent, VisitError> {
        Ok(WorkerEvent::Operator(match request {
            OperatorRequest::HasPin => OperatorReply::HasPin(self.pin_lock(folder)?.is_set()),
            OperatorRequest::CheckSetupCode(code) => {
                OperatorReply::SetupCodeChecked(self.pin_lock(folder)?.is_setup_code(&code))
            }
            OperatorRequest::ChoosePin { setup_code, pin } => OperatorReply::PinChecked(
                self.pin_lock(folder)?.choose(&setup_code, &pin, Timestamp::now())?,
            ),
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
            OperatorRequest::ListFolders(parent) => {
                let inside = visits::folders_in(&parent);
                OperatorReply::Folders(parent, inside)
            }
            OperatorRequest::FindEvents => {
                OperatorReply::EventsFound(visits::find_events(&folder.export_places))
            }
            OperatorRequest::UseEvent(None) => {
                folder.event_store.use_none()?;
                OperatorReply::Finished(Ok("The booth has its own look".into()))
            }
            OperatorRequest::UseEvent(Some(path)) => {
                let outcome = folder.event_store.install(&path);
                if let Ok(findings) | Err(VisitError::Event(findings)) = &outcome {
                    events
                        .send(WorkerEvent::Operator(OperatorReply::EventChecked(findings.clone())));
                }
                outcome?;
                OperatorReply::Finished(Ok(
                    "The event is loaded, and its stick can be taken out".into()
                ))
            }
            OperatorRequest::SaveReport(place) => {
                saved(&save_report(folder.store.data_folder(), &place)?)
            }
            OperatorRequest::SaveSupportBundle(place, stream) => {
                let data = folder.store.data_folder();
                let bundle = support::bundle(data, &support::examine(data, Some(stream)))?;
                saved(&visits::save_new(&place, "facebooth-support", "zip", &bundle)?)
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

fn saved(path: &Path) -> OperatorReply {
    OperatorReply::Finished(Ok(format!("Saved as {}", path.display())))
}

/// Writes the totals and the hours as a file each, and returns the path of the second.
fn save_report(data: &Path, place: &Path) -> Result<PathBuf, VisitError> {
    let counts = Counts::load(data)?;
    let save = |name, period| {
        let text = [BYTE_ORDER_MARK, &visits::report_csv(&counts.report(period))?].concat();
        visits::save_new(place, name, "csv", text.as_bytes())
    };
    save("facebooth-totals", Period::Event)?;
    Ok(save("facebooth-hours", Period::Hour)?)
}

/// Brings the folder up to date first.
fn overview(folder: &mut DataFolder) -> Overview {
    folder.maintain();
    let data = folder.store.data_folder();
    let now = ZonedDateTime::now();
    let counts = Counts::load(data);
    let report = |period| counts.as_ref().map(|counts| counts.report(period)).unwrap_or_default();
    Overview {
        data: data.into(),
        inventory: folder.inventory.clone(),
        problems: folder.problems.clone(),
        clock: now.strftime("%A %Y-%m-%d %H:%M").to_string(),
        totals: report(Period::Event),
        hours: report(Period::Hour),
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

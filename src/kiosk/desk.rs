//! The disk's side of the operator's panel.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use egui::ColorImage;
use jiff::{Timestamp, ZonedDateTime};

use super::news::with_causes;
use crate::avatar::AvatarBuilder;
use crate::export::PORTRAIT_FILE;
use crate::scene::SceneRenderer;
use crate::visits::{
    self, Counts, Handout, Lock, Options, Page, Settings, Tally, Verdict, Visit, VisitError, Visits,
};

const THUMBNAIL_PX: [u32; 2] = [160, 200];

pub enum Request {
    Knock,
    Enter(String),
    Survey,
    Thumbnail(String),
    Export(Vec<String>, PathBuf, Options),
    Delete(Vec<String>),
    Save(Settings),
}

pub enum Reply {
    HasPin(bool),
    Verdict(Verdict),
    Overview(Overview),
    Thumbnail(String, ColorImage),
    Settings(Settings),
    Working(String),
    Finished(Result<String, String>),
}

#[derive(Default)]
pub struct Overview {
    pub visits: Vec<Visit>,
    pub counts: BTreeMap<Tally, u32>,
    pub free_bytes: u64,
    /// Where exports may go: the home folder's, and then any sticks.
    pub places: Vec<PathBuf>,
    /// Where the take-home page is, or why it is not.
    pub page: String,
}

pub struct Desk {
    pub data: PathBuf,
    pub visits: Visits,
    settings: Settings,
    /// Kept between guesses, so that they are slowed on a full disk too.
    lock: Option<Lock>,
    page: Option<Result<Page, VisitError>>,
}

impl Desk {
    pub fn open(data: &Path, settings: Settings) -> Result<Self, VisitError> {
        Ok(Self {
            data: data.into(),
            visits: Visits::open(data)?,
            settings,
            lock: None,
            page: None,
        })
    }

    /// Deletes what has expired, and starts the page once its network is there.
    pub fn make_rounds(&mut self) {
        drop(self.visits.list(Timestamp::now()).inspect_err(|error| tracing::warn!("{error}")));
        if self.settings.share.enabled && !matches!(self.page, Some(Ok(_))) {
            let page =
                Page::serve(self.visits.clone(), &self.settings.share, self.settings.language);
            if let (Err(error), None) = (&page, &self.page) {
                tracing::warn!("{error}");
            }
            self.page = Some(page);
        }
    }

    pub fn link(&self, visit: &Visit) -> Option<String> {
        self.page.as_ref()?.as_ref().ok()?.link(visit)
    }

    pub fn serve(
        &mut self,
        request: Request,
        builder: &AvatarBuilder,
        stage: &mut SceneRenderer,
        reply: impl Fn(Reply),
    ) {
        let changes =
            matches!(request, Request::Delete(_) | Request::Save(_) | Request::Export(..));
        let answer = self.answer(request, builder, stage, &reply);
        if changes {
            self.overview().into_iter().for_each(|overview| reply(Reply::Overview(overview)));
        }
        reply(answer.unwrap_or_else(|error| Reply::Finished(Err(with_causes(error)))));
    }

    fn answer(
        &mut self,
        request: Request,
        builder: &AvatarBuilder,
        stage: &mut SceneRenderer,
        reply: impl Fn(Reply),
    ) -> Result<Reply, VisitError> {
        Ok(match request {
            Request::Knock => Reply::HasPin(self.lock()?.is_set()),
            Request::Enter(pin) => Reply::Verdict(self.lock()?.enter(&pin, Timestamp::now())?),
            Request::Survey => Reply::Overview(self.overview()?),
            Request::Thumbnail(code) => {
                let portrait = image::open(self.visits.folder_of(&code).join(PORTRAIT_FILE))
                    .unwrap_or_else(|_| image::DynamicImage::new_rgb8(1, 1));
                let small = portrait.thumbnail_exact(THUMBNAIL_PX[0], THUMBNAIL_PX[1]).into_rgb8();
                Reply::Thumbnail(
                    code,
                    ColorImage::from_rgb(THUMBNAIL_PX.map(|side| side as usize), &small),
                )
            }
            Request::Export(codes, place, options) => {
                if place == home_place() {
                    fs_err::create_dir_all(&place)?;
                }
                let (mut handout, mut made, mut failure) =
                    (Handout { visits: &self.visits, builder, renderer: stage }, Vec::new(), None);
                for (code, number) in codes.iter().zip(1..) {
                    reply(Reply::Working(format!("Exporting {number} of {}", codes.len())));
                    match handout.export(code, &place, options) {
                        Ok(folder) => made.push(folder),
                        Err(error) => failure = failure.or(Some(with_causes(error))),
                    }
                }
                Reply::Finished(match (&made[..], failure) {
                    ([folder], None) => Ok(format!("Exported to {}", folder.display())),
                    (_, None) => {
                        Ok(format!("Exported {} visits to {}", made.len(), place.display()))
                    }
                    (_, Some(reason)) => Err(format!(
                        "{} of {} not exported, and still in the booth: {reason}",
                        codes.len() - made.len(),
                        codes.len()
                    )),
                })
            }
            Request::Delete(codes) => {
                codes.iter().try_for_each(|code| self.visits.delete(code))?;
                Reply::Finished(Ok(format!("Deleted {}", codes.len())))
            }
            Request::Save(settings) => {
                settings.save(&self.data)?;
                self.page.take_if(|_| !settings.share.enabled);
                self.settings = settings.clone();
                self.make_rounds();
                Reply::Settings(settings)
            }
        })
    }

    fn lock(&mut self) -> Result<&mut Lock, VisitError> {
        let lock = self.lock.take().map_or_else(|| Lock::load(&self.data), Ok)?;
        Ok(self.lock.insert(lock))
    }

    fn overview(&self) -> Result<Overview, VisitError> {
        Ok(Overview {
            visits: self.visits.list(Timestamp::now())?,
            counts: Counts::load(&self.data)
                .map(|counts| counts.on(ZonedDateTime::now().date()))
                .unwrap_or_default(),
            free_bytes: visits::free_bytes(&self.data)?,
            places: [home_place()].into_iter().chain(visits::sticks()).collect(),
            page: match &self.page {
                None => "off".into(),
                Some(Ok(page)) => format!("at {}", page.address()),
                Some(Err(error)) => error.to_string(),
            },
        })
    }
}

fn home_place() -> PathBuf {
    dirs::home_dir().unwrap_or_default().join("Facebooth exports")
}

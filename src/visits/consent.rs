//! What a visitor is asked to agree to. The consent screen shows it, and their visit records it.

use serde::{Deserialize, Serialize};

use super::Settings;
use super::share_settings::PublicSite;
use crate::catalogue::Catalogue;
use crate::language::Language;

/// All that a visit is kept under.
#[derive(Clone, Debug, PartialEq)]
pub struct Terms {
    pub keep_hours: u32,
    /// None if there is no take-home page. It is never more than `keep_hours`.
    pub link_hours: Option<u32>,
    /// Where that page is published too.
    pub public: Option<PublicSite>,
    /// The id of the event.
    pub event: Option<String>,
    pub consent: ConsentText,
}

/// The words of the consent screen. Those on storage are made from the settings, so no event changes them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ConsentText {
    /// Its code.
    pub language: String,
    pub question: String,
    pub camera: String,
    pub storage: String,
    pub video: String,
    pub online: Option<String>,
    /// This and the rest are the event's.
    pub text: Option<String>,
    pub children: Option<String>,
    pub responsible: Option<String>,
    pub privacy_link: Option<String>,
}

impl Terms {
    pub fn new(settings: &Settings, catalogue: &Catalogue, language: &Language) -> Self {
        let (share, keep_hours) = (&settings.share, settings.keep_hours.0);
        let link_hours = share.enabled.then_some(share.link_hours.0.min(keep_hours));
        let public = share.public.clone().filter(|_| share.enabled);
        let video = if settings.keep_recordings { "consent.video" } else { "consent.no_video" };
        let online_hours = link_hours.filter(|_| public.is_some());
        let branding = &catalogue.branding;
        let consent = ConsentText {
            language: language.code().into(),
            question: language.text("consent.headline").into(),
            camera: language.text("consent.scan").into(),
            storage: language.format("consent.keep", keep_hours),
            video: language.text(video).into(),
            online: online_hours.map(|hours| language.format("consent.public", hours)),
            text: language.find(Language::EVENTS_CONSENT).map(Into::into),
            children: language.find(Language::FOR_CHILDREN).map(Into::into),
            responsible: branding
                .responsible
                .as_ref()
                .map(|who| language.format("consent.responsible", who)),
            privacy_link: branding.privacy_link.clone(),
        };
        Self {
            keep_hours,
            link_hours,
            public,
            event: catalogue.event_id().map(Into::into),
            consent,
        }
    }
}

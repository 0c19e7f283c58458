//! The files that are made for a visit's page.

/// In the order in which they are made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumIter)]
pub enum ShareFile {
    /// The portrait at a tenth of its size in bytes.
    Photo,
    Model,
    Clip,
    Card,
    Vrm,
    ColouredBust,
    Bust,
    Gif,
    Archive,
}

/// Each has a thread of its own, so that no visitor's character waits for another's clip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urgency {
    AtOnce,
    Later,
}

impl ShareFile {
    /// In the visit's folder, and in its page's address.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Photo => "portrait.jpg",
            Self::Model => "character.glb",
            Self::Clip => "clip.mp4",
            Self::Card => "card.jpg",
            Self::Vrm => "avatar.vrm",
            Self::ColouredBust => "bust.3mf",
            Self::Bust => "bust.stl",
            Self::Gif => "clip.gif",
            Self::Archive => "files.zip",
        }
    }

    /// Whether it has a picture in the best tier on any device.
    pub fn draws_best_tier(self) -> bool {
        matches!(self, Self::Card | Self::Archive)
    }

    pub(super) fn urgency(self) -> Urgency {
        if self <= Self::Model { Urgency::AtOnce } else { Urgency::Later }
    }
}

//! Whether the visitor is still there. Only the camera changes it, as a touch may be anyone's.

use super::Presence;

/// A face that has been gone for this long may be replaced by someone else's.
const CONSENT_LAPSES_S: f64 = 2.0;

#[derive(Default)]
pub struct Attendance {
    pub absent_since_s: Option<f64>,
    /// Whether someone else has been seen since the visitor last was.
    pub has_seen_stranger: bool,
    /// Whether whoever agreed may have been replaced before their face was known.
    pub has_consent_lapsed: bool,
    has_arrived: bool,
}

impl Attendance {
    pub fn note(&mut self, presence: Presence, now_s: f64) {
        self.has_consent_lapsed |= self.has_arrived && self.is_absent_for(CONSENT_LAPSES_S, now_s);
        if presence == Presence::Visitor {
            (self.absent_since_s, self.has_seen_stranger, self.has_arrived) = (None, false, true);
        } else {
            self.absent_since_s.get_or_insert(now_s);
            self.has_seen_stranger |= presence == Presence::Stranger;
        }
    }

    pub fn is_absent_for(&self, seconds: f64, now_s: f64) -> bool {
        self.absent_since_s.is_some_and(|since_s| now_s - since_s > seconds)
    }
}

//! Sound that is written as data: the tunes, and the booth's short signals.

mod earcon;
mod mixdown;
mod notation;
#[cfg(test)]
mod tests;
mod tune;

pub use self::earcon::Earcon;
pub use self::tune::Tune;

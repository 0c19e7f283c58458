//! The controls of `assets/adjustments.toml`, and where someone has set them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

/// Morphs of the pack, and the strength of each.
pub type MorphMix = BTreeMap<String, f32>;

pub static CONTROLS: LazyLock<Vec<Control>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        control: Vec<Control>,
    }
    let file = toml::from_str::<File>(include_str!("../../assets/adjustments.toml"));
    file.expect("the tests check the controls").control
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Control {
    pub name: String,
    pub group: Group,
    /// Whether visitors get a slider for it.
    #[serde(default)]
    pub in_booth: bool,
    #[serde(default = "default_range")]
    pub range: [f32; 2],
    #[serde(default)]
    pub usual: f32,
    #[serde(default)]
    pub less: MorphMix,
    #[serde(default)]
    pub more: MorphMix,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Group {
    Fit,
    Colour,
    Face,
    Body,
}

fn default_range() -> [f32; 2] {
    [-1.0, 1.0]
}

#[derive(Debug, thiserror::Error)]
pub enum AdjustmentError {
    #[error("there is no adjustment `{0}`; the choices are: {1}")]
    Unknown(String, String),
    #[error("`{0}` must be from {1} to {2}")]
    Range(String, f32, f32),
}

/// The controls that have been moved. Each is known and within its range.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "BTreeMap<String, f32>")]
pub struct Adjustments(BTreeMap<String, f32>);

impl Adjustments {
    /// Panics on a name that is no control's.
    pub fn get(&self, name: &str) -> f32 {
        self.0.get(name).copied().unwrap_or_else(|| Control::named(name).expect("a control").usual)
    }

    pub fn set(&mut self, control: &Control, value: f32) {
        self.0.insert(control.name.clone(), value.clamp(control.range[0], control.range[1]));
    }
}

impl Control {
    fn named(name: &str) -> Result<&'static Self, AdjustmentError> {
        CONTROLS.iter().find(|control| control.name == name).ok_or_else(|| {
            let names: Vec<&str> = CONTROLS.iter().map(|control| control.name.as_str()).collect();
            AdjustmentError::Unknown(name.into(), names.join(", "))
        })
    }

    /// The control of that name, if it can take that value.
    pub fn taking(name: &str, value: f32) -> Result<&'static Self, AdjustmentError> {
        let control = Self::named(name)?;
        let [low, high] = control.range;
        let refusal = || AdjustmentError::Range(name.into(), low, high);
        (low..=high).contains(&value).then_some(control).ok_or_else(refusal)
    }
}

impl TryFrom<BTreeMap<String, f32>> for Adjustments {
    type Error = AdjustmentError;

    fn try_from(values: BTreeMap<String, f32>) -> Result<Self, Self::Error> {
        values.iter().try_for_each(|(name, value)| Control::taking(name, *value).map(drop))?;
        Ok(Self(values))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_values_are_checked_and_missing_ones_are_the_usual() {
        let read = serde_json::from_str::<Adjustments>;
        let adjustments = read(r#"{"jaw": -0.5}"#).unwrap();
        assert_eq!([adjustments.get("jaw"), adjustments.get("blend")], [-0.5, 1.0]);
        assert!(read(r#"{"jaw": 3}"#).unwrap_err().to_string().contains("from -1 to 1"));
        assert!(read(r#"{"tail": 0}"#).unwrap_err().to_string().contains("no adjustment `tail`"));
    }
}

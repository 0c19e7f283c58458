//! Speaks the prompts of `assets/prompts.toml` with a Piper voice.
//!
//! This happens once, so the booth needs neither the model nor a phonemiser.

use std::collections::{BTreeMap, HashMap};

use rten::Model;
use rten_tensor::Tensor;
use serde::Deserialize;

use super::Result;
use crate::pack::Speech;
use crate::pack::packages::{AssetKind, PROMPTS};

/// The noise in the sound, the length of each phoneme, and the noise in those lengths. With no noise, every
/// booth says a prompt the same way.
const SCALES: [f32; 3] = [0.0, 1.05, 0.0];
/// Piper's marks for the start, the gap after each phoneme, and the end.
const START: char = '^';
const GAP: char = '_';
const END: char = '$';

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Script {
    language: String,
    prompts: BTreeMap<String, Prompt>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Prompt {
    text: String,
    phonemes: String,
}

#[derive(Deserialize)]
struct VoiceConfig {
    audio: AudioConfig,
    phoneme_id_map: HashMap<char, Vec<i32>>,
}

#[derive(Deserialize)]
struct AudioConfig {
    sample_rate: u32,
}

/// The name and the contents of each prompt's entry in the pack.
pub fn prompts(onnx: &[u8], config: &[u8]) -> Result<Vec<(String, Vec<u8>)>> {
    let Script { language, prompts } = toml::from_str(PROMPTS)?;
    let config: VoiceConfig = serde_json::from_slice(config)?;
    let model = Model::load(onnx.to_vec())?;
    let entry = |(phrase, prompt): (&String, &Prompt)| {
        let samples = speak(&model, config.ids(prompt)?)?;
        let speech = Speech { rate_hz: config.audio.sample_rate, samples };
        Ok((
            AssetKind::Speech.entry(&format!("{language}/{phrase}")),
            postcard::to_stdvec(&speech)?,
        ))
    };
    prompts.iter().map(entry).collect()
}

impl VoiceConfig {
    fn ids(&self, Prompt { text, phonemes }: &Prompt) -> Result<Vec<i32>> {
        let spaced = [START].into_iter().chain(phonemes.chars()).flat_map(|symbol| [symbol, GAP]);
        let mut ids = Vec::new();
        for symbol in spaced.chain([END]) {
            let unknown = || format!("the voice has no phoneme `{symbol}`, for \"{text}\"");
            ids.extend(self.phoneme_id_map.get(&symbol).ok_or_else(unknown)?);
        }
        Ok(ids)
    }
}

fn speak(model: &Model, ids: Vec<i32>) -> Result<Vec<i16>> {
    let inputs = vec![
        (model.node_id("input_lengths")?, Tensor::from([ids.len() as i32]).into()),
        (model.node_id("input")?, Tensor::from_data(&[1, ids.len()], ids).into()),
        (model.node_id("scales")?, Tensor::from(SCALES).into()),
    ];
    let [output] = model.run_n(inputs, [model.node_id("output")?], None)?;
    let samples = Tensor::<f32>::try_from(output)?.into_data();
    Ok(samples.iter().map(|sample| (sample * f32::from(i16::MAX)) as i16).collect())
}

//! The three threads that make sound: `speaker` feeds the device, `signals` renders earcons and loads
//! prompts, and `music` renders tunes. So nothing that takes time can make the device run dry.
//!
//! Without a device, `speaker` goes on looking for one.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, TryRecvError};
use std::time::{Duration, Instant};

use glam::Vec2;
use parking_lot::Mutex;

use super::thread::Worker;
use crate::audio::{Device, DeviceError, Earcon, Mixer, MusicPosition, Sound, Soundtrack};
use crate::kiosk::sound::SoundCommand;
use crate::language::Language;
use crate::pack::Pack;

/// How often a missing device is looked for.
const RETRY_AFTER: Duration = Duration::from_secs(3);
/// The music stops if the screen has drawn no frame for this long.
const STALE_AFTER: Duration = Duration::from_secs(1);
/// Speech is a little louder than the music.
const SPEECH_LUFS: f32 = -15.0;
/// The voice does not begin from silence, which would click.
const SPEECH_FADE_S: f32 = 0.01;

pub struct SoundWorkers {
    /// Takes the volume, in percent.
    speaker: Worker<u32>,
    signals: Worker<(SoundCommand, Language)>,
    music: Worker<Arc<Soundtrack>>,
    shared: Arc<Mutex<Shared>>,
}

/// Nobody holds its lock for longer than one period takes to mix.
#[derive(Default)]
struct Shared {
    /// None while no device is open.
    mixer: Option<Mixer>,
    /// Where the picture was in its music, and when.
    picture: Option<(MusicPosition, Instant)>,
}

impl SoundWorkers {
    pub fn start(device: String, volume: u32, pack_folder: PathBuf) -> io::Result<Self> {
        let shared = Arc::<Mutex<Shared>>::default();
        let speaker = Speaker { name: device, volume, shared: shared.clone() };
        let for_signals = shared.clone();
        Ok(Self {
            speaker: Worker::spawn("speaker", move |volumes| speaker.run(&volumes))?,
            signals: Worker::spawn("signals", move |commands: Receiver<(_, Language)>| {
                for (command, language) in commands {
                    carry_out(command, &language, &pack_folder, &for_signals);
                }
            })?,
            music: Worker::spawn("music", |soundtracks: Receiver<Arc<Soundtrack>>| {
                soundtracks.iter().for_each(|soundtrack| soundtrack.prepare());
            })?,
            shared,
        })
    }

    /// A chime lets the operator hear the new volume.
    pub fn set_volume(&self, percent: u32) {
        self.speaker.send(percent);
    }

    pub fn has_device(&self) -> bool {
        self.shared.lock().mixer.is_some()
    }

    pub fn send(&self, command: SoundCommand, language: &Language) {
        self.signals.send((command, language.clone()));
    }

    /// Has a soundtrack rendered, unless it has been.
    pub fn prepare(&self, soundtrack: &Arc<Soundtrack>) {
        self.music.send(soundtrack.clone());
    }

    /// Tells where the picture was in its music `at` a moment. With None the music fades out.
    pub fn follow(&self, position: Option<MusicPosition>, at: Instant) {
        self.shared.lock().picture = position.map(|position| (position, at));
    }
}

fn carry_out(
    command: SoundCommand,
    language: &Language,
    pack_folder: &Path,
    shared: &Mutex<Shared>,
) {
    if shared.lock().mixer.is_none() {
        return;
    }
    let (signal, speech) = match command {
        SoundCommand::Signal(earcon, transpose) => (Some(earcon.render(transpose)), None),
        SoundCommand::Say(phrase) => (None, load_speech(pack_folder, language, phrase)),
        SoundCommand::StopSpeaking => (None, None),
    };
    match (&mut shared.lock().mixer, signal) {
        (Some(mixer), Some(signal)) => mixer.play(signal),
        (Some(mixer), None) => mixer.say(speech),
        (None, _) => {}
    }
}

fn load_speech(pack_folder: &Path, language: &Language, phrase: &str) -> Option<Sound> {
    let speech = Pack::installed(pack_folder)?.speech(language.code(), phrase);
    let speech =
        speech.inspect_err(|error| tracing::warn!("a prompt is left out: {error}")).ok()??;
    let frame = |sample: &i16| Vec2::splat(f32::from(*sample) / f32::from(i16::MAX));
    let mut sound =
        Sound::resampled(speech.samples.iter().map(frame).collect(), speech.rate_hz).ok()?;
    sound.normalise(SPEECH_LUFS);
    sound.fade_in(SPEECH_FADE_S);
    Some(sound)
}

struct Speaker {
    name: String,
    /// In percent.
    volume: u32,
    shared: Arc<Mutex<Shared>>,
}

impl Speaker {
    /// Returns when the queue closes. Each loss of sound is logged once.
    fn run(mut self, volumes: &Receiver<u32>) {
        let mut is_lost = false;
        let mut is_volume_new = false;
        loop {
            if self.volume > 0 {
                let outcome = self.play(volumes, &mut is_lost, is_volume_new);
                self.shared.lock().mixer = None;
                if let Err(error) = outcome
                    && !std::mem::replace(&mut is_lost, true)
                {
                    tracing::warn!(
                        "the booth runs without sound, as `{}` fails: {error}",
                        self.name
                    );
                }
            }
            is_volume_new = match volumes.recv_timeout(RETRY_AFTER) {
                Ok(volume) => {
                    self.volume = volume;
                    true
                }
                Err(RecvTimeoutError::Timeout) => false,
                Err(RecvTimeoutError::Disconnected) => return,
            };
        }
    }

    /// Plays until the volume is 0 or the queue closes.
    fn play(
        &mut self,
        volumes: &Receiver<u32>,
        is_lost: &mut bool,
        mut is_volume_new: bool,
    ) -> Result<(), DeviceError> {
        let mut device = Device::open(&self.name)?;
        let opened = Instant::now();
        while self.volume > 0 {
            let chime = std::mem::take(&mut is_volume_new).then(|| Earcon::Ready.render(0));
            device.play(|frames, latency| self.mix(frames, latency, chime))?;
            // A device that opens and then fails at once is not back.
            if *is_lost && opened.elapsed() > RETRY_AFTER {
                *is_lost = false;
                tracing::info!("sound plays on `{}` again", self.name);
            }
            match volumes.try_recv() {
                Ok(volume) => (self.volume, is_volume_new) = (volume, true),
                Err(TryRecvError::Empty) => {}
                Err(TryRecvError::Disconnected) => break,
            }
        }
        Ok(())
    }

    /// The first of the `frames` will be heard after `latency`.
    fn mix(&self, frames: &mut [Vec2], latency: Duration, chime: Option<Sound>) {
        let Shared { mixer, picture } = &mut *self.shared.lock();
        let mixer = mixer.get_or_insert_default();
        // Loudness is heard roughly as the square root of the gain.
        mixer.gain = (self.volume as f32 / 100.0).powi(2);
        if let Some(chime) = chime {
            mixer.play(chime);
        }
        let picture = picture.clone().filter(|(_, at)| at.elapsed() < STALE_AFTER);
        mixer.follow(picture.map(|(position, at)| MusicPosition {
            time_s: position.time_s + (at.elapsed() + latency).as_secs_f64(),
            ..position
        }));
        mixer.mix(frames);
    }
}

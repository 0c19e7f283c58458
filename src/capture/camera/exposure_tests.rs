//! The exposure controls, with a modelled sensor whose response is not the one that they assume.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use glam::{Affine3A, UVec2, Vec3};
use image::{Rgb, RgbImage};
use realsense_rust::base::Rs2Roi;
use realsense_rust::kind::{Rs2Option, Rs2OptionRange};

use super::controls::Controls;
use super::depth_sensor::DepthMetering;
use super::exposure::ExposureControl;
use super::protocol::DriverMessage;
use super::*;
use crate::capture::{Calibration, Lens};
use crate::mesh::colour::{luminance, srgb_from_linear};

/// A colour sensor's options: each one's least and greatest value, its step, and its default.
pub const COLOUR_OPTIONS: [(Rs2Option, [f32; 4]); 5] = [
    (Rs2Option::EnableAutoExposure, [0.0, 1.0, 1.0, 1.0]),
    (Rs2Option::EnableAutoWhiteBalance, [0.0, 1.0, 1.0, 1.0]),
    (Rs2Option::Exposure, [1.0, 10_000.0, 1.0, 166.0]),
    (Rs2Option::Gain, [0.0, 128.0, 1.0, 64.0]),
    (Rs2Option::WhiteBalance, [2800.0, 6500.0, 10.0, 4600.0]),
];
const SKIN: Vec3 = Vec3::new(0.45, 0.3, 0.22);
const PAPER: Vec3 = Vec3::splat(0.85);
/// How many frames a new value takes to show.
const LATENCY: usize = 3;

/// The light that a modelled sensor films in.
#[derive(Clone, Copy)]
pub struct Hall {
    /// It is one where the default exposure gives each surface its own reflectance.
    level: f32,
    temperature_k: f32,
}

impl Hall {
    pub const WARM: Self = Self { level: 4.0, temperature_k: 3200.0 };

    /// The linear colour of a surface, when the sensor's options are those that `option` gives.
    pub fn picture_of(self, reflectance: Vec3, option: impl Fn(Rs2Option) -> f32) -> Vec3 {
        let mut brightness = 0.3 / luminance(reflectance);
        if option(Rs2Option::EnableAutoExposure) == 0.0 {
            let gain = ((option(Rs2Option::Gain) - 64.0) / 16.0).exp2();
            brightness = (self.level * gain * option(Rs2Option::Exposure) / 166.0).powf(1.2);
        }
        let mut warmth = 0.1;
        if option(Rs2Option::EnableAutoWhiteBalance) == 0.0 {
            warmth =
                4500.0 * (self.temperature_k.recip() - option(Rs2Option::WhiteBalance).recip());
        }
        reflectance * brightness * (Vec3::new(1.0, 0.0, -1.0) * warmth).map(f32::exp)
    }
}

#[derive(Default)]
struct Model {
    /// The options that have been written. The others have their defaults.
    written: HashMap<Rs2Option, f32>,
    /// Whether it keeps what its automatic modes chose, until a manual value is written.
    keeps_automatic_values: bool,
    regions_to_refuse: u32,
    regions: Vec<[i32; 4]>,
}

#[derive(Clone, Default)]
struct Sensor(Rc<RefCell<Model>>);

impl Sensor {
    fn option(&self, option: Rs2Option) -> f32 {
        self.0.borrow().written.get(&option).copied().unwrap_or(self.range(option).unwrap().default)
    }

    /// An option as it acts on the picture.
    fn effective(&self, option: Rs2Option) -> f32 {
        let manual = match option {
            Rs2Option::EnableAutoExposure => Rs2Option::Exposure,
            Rs2Option::EnableAutoWhiteBalance => Rs2Option::WhiteBalance,
            _ => return self.option(option),
        };
        let model = self.0.borrow();
        let is_kept = model.keeps_automatic_values && !model.written.contains_key(&manual);
        if is_kept { 1.0 } else { self.option(option) }
    }
}

impl Controls for Sensor {
    fn set(&mut self, option: Rs2Option, value: f32) -> bool {
        let range = self.range(option).unwrap();
        assert!((range.min..=range.max).contains(&value) && value % range.step == 0.0);
        self.0.borrow_mut().written.insert(option, value);
        true
    }

    fn range(&self, option: Rs2Option) -> Option<Rs2OptionRange> {
        let (_, [min, max, step, default]) =
            COLOUR_OPTIONS.into_iter().find(|it| it.0 == option)?;
        Some(Rs2OptionRange { min, max, step, default })
    }

    fn set_region(&mut self, Rs2Roi { min_x, min_y, max_x, max_y }: Rs2Roi) -> bool {
        let mut model = self.0.borrow_mut();
        let is_accepted = model.regions_to_refuse == 0;
        model.regions_to_refuse = model.regions_to_refuse.saturating_sub(1);
        model.regions.extend(is_accepted.then_some([min_x, min_y, max_x, max_y]));
        is_accepted
    }
}

struct Bench {
    sensor: Sensor,
    control: ExposureControl<Sensor>,
    hall: Hall,
    reflectance: Vec3,
    /// The colours of the frames that are on their way.
    coming: VecDeque<Vec3>,
    messages: Vec<DriverMessage>,
}

impl Bench {
    fn new(model: Model, hall: Hall, reflectance: Vec3) -> Self {
        let sensor = Sensor(Rc::new(RefCell::new(model)));
        let control = ExposureControl::new(sensor.clone());
        let coming = [hall.picture_of(reflectance, |_| 1.0); LATENCY].into();
        Self { sensor, control, hall, reflectance, coming, messages: Vec::new() }
    }

    /// Returns the colour of each frame.
    fn run(&mut self, frames: usize, exposure: Exposure, colour_mode: ColourMode) -> Vec<Vec3> {
        let frame = |_| {
            let next = self.hall.picture_of(self.reflectance, |it| self.sensor.effective(it));
            self.coming.push_back(next);
            let seen = self.coming.pop_front().unwrap();
            let picture = RgbImage::from_pixel(11, 11, Rgb(srgb_from_linear(seen)));
            let command = ExposureCommand { exposure, colour_mode };
            self.messages.extend(self.control.update(command, &picture));
            seen
        };
        (0..frames).map(frame).collect()
    }

    fn meter(&mut self, frames: usize) -> Vec3 {
        self.run(frames, Exposure::default(), ColourMode::Automatic)[frames - 1]
    }

    fn hold(&mut self, frames: usize) -> Vec<Vec3> {
        self.run(frames, Exposure::Held, ColourMode::Automatic)
    }

    /// The state of auto-exposure, and of automatic white balance.
    fn automatic(&self) -> [f32; 2] {
        [Rs2Option::EnableAutoExposure, Rs2Option::EnableAutoWhiteBalance]
            .map(|option| self.sensor.option(option))
    }
}

fn looks_like(seen: Vec3, wanted: Vec3) -> bool {
    (luminance(seen) / luminance(wanted)).log2().abs() < 0.55
        && (seen.x / seen.z * wanted.z / wanted.x).ln().abs() < 0.12
}

#[test]
fn hold_writes_no_value_to_a_sensor_that_keeps_its_own() {
    let mut bench =
        Bench::new(Model { keeps_automatic_values: true, ..Default::default() }, Hall::WARM, SKIN);
    let metered = bench.meter(10);
    assert!(bench.hold(60).iter().all(|&seen| seen == metered));
    assert_eq!((bench.automatic(), bench.sensor.0.borrow().written.len()), ([0.0; 2], 2));
}

#[test]
fn hold_restores_the_picture_of_a_sensor_that_goes_to_its_defaults_and_then_never_jumps() {
    for (level, temperature_k) in [(0.1, 3000.0), (1.0, 4600.0), (4.0, 3200.0), (30.0, 6000.0)] {
        let mut bench = Bench::new(Model::default(), Hall { level, temperature_k }, SKIN);
        let metered = bench.meter(10);
        assert!(bench.hold(90)[60..].iter().all(|&seen| looks_like(seen, metered)), "{level}");
        assert_eq!(bench.automatic(), [0.0; 2], "{level}");
        bench.meter(10);
        assert_eq!(bench.automatic(), [1.0; 2]);
        assert!(bench.hold(90).iter().all(|&seen| looks_like(seen, metered)), "{level}");
        assert!(bench.messages.is_empty());
    }
}

#[test]
fn what_cannot_be_held_stays_automatic() {
    let mut bench = Bench::new(Model::default(), Hall { level: 1.0, temperature_k: 2200.0 }, SKIN);
    bench.hold(90);
    assert_eq!(bench.automatic(), [0.0, 1.0]);

    let dark = Hall { level: 0.001, ..Hall::WARM };
    for (hall, holds, frames) in [(dark, 1, 90), (Hall::WARM, 3, 4)] {
        let mut bench = Bench::new(Model::default(), hall, SKIN);
        for _ in 0..holds {
            bench.hold(frames);
            bench.meter(10);
        }
        bench.hold(1);
        assert_eq!(bench.automatic(), [1.0; 2]);
        assert!(matches!(bench.messages[..], [DriverMessage::Warning(_)]));
    }
}

#[test]
fn sheet_is_made_white_in_any_light_that_the_sensor_can_take() {
    for (level, temperature_k, expected) in [
        (0.1, 2900.0, Ok(false)),
        (1.0, 4600.0, Ok(false)),
        (25.0, 6300.0, Ok(false)),
        (1.0, 2400.0, Ok(true)),
        (0.01, 4000.0, Err(SheetError::TooDark)),
        (500.0, 4000.0, Err(SheetError::TooBright)),
    ] {
        let mut bench = Bench::new(Model::default(), Hall { level, temperature_k }, PAPER);
        bench.run(150, Exposure::default(), ColourMode::Sheet(Exposure::CENTRE));
        let [DriverMessage::Sheet(outcome)] = bench.messages[..] else { panic!("{level}") };
        assert_eq!(outcome.map(|result| result.has_cast), expected, "{level}");
        let Ok(SheetResult { values, has_cast: false }) = outcome else { continue };

        // A visit neither meters nor holds what is fixed.
        let mut later = Bench::new(Model::default(), bench.hall, PAPER);
        for exposure in [Exposure::default(), Exposure::Held] {
            let seen = later.run(10, exposure, ColourMode::Fixed(values))[9];
            assert!(seen.abs_diff_eq(Vec3::splat(0.75), 0.08), "{level}: {seen}");
        }
        assert!(values.exposure_us <= 20_000);
    }
}

#[test]
fn refused_region_is_sent_again_until_it_is_accepted_or_given_up() {
    for (regions_to_refuse, regions, warnings) in [(4, vec![[3, 3, 7, 7]], 0), (99, vec![], 1)] {
        let model = Model { regions_to_refuse, ..Default::default() };
        let mut bench = Bench::new(model, Hall::WARM, SKIN);
        bench.meter(400);
        assert_eq!((&bench.sensor.0.borrow().regions, bench.messages.len()), (&regions, warnings));
    }
}

#[test]
fn depth_is_metered_where_it_sees_the_face() {
    let lens =
        |focal_px| Lens::pinhole(UVec2::splat(1000), Vec2::splat(focal_px), Vec2::splat(500.0));
    let calibration = Calibration {
        device: "Intel RealSense D455".into(),
        depth: lens(500.0),
        colour: lens(1000.0),
        colour_from_depth: Affine3A::from_translation(Vec3::new(-0.06, 0.0, 0.0)),
        depth_unit_m: 1e-4,
        frames_per_second: 30,
    };
    let sensor = Sensor::default();
    sensor.0.borrow_mut().regions_to_refuse = 2;
    let mut metering = DepthMetering::new(sensor.clone());
    assert!((0..60).all(|_| !metering.update(Exposure::CENTRE, &calibration)));
    assert_eq!(sensor.0.borrow().regions, [[459, 399, 659, 599]]);
}

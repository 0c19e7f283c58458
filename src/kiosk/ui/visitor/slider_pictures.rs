//! The small drawings at both ends of a slider, which show what it changes and which way is more.

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, Vec2, vec2};

use crate::kiosk::theme::Themed;

const LINE_WIDTH: f32 = 2.0;
/// Of the part that the slider changes.
const MARKED_WIDTH: f32 = 3.5;
/// The slider that changes the whole outline, and so marks all of it.
const WHOLE_FIGURE: &str = "height";

/// The right half of an outline, from the top down. Each point is within ±1, and has the names of the sliders
/// that move it.
type HalfOutline = &'static [(Vec2, &'static [&'static str])];

const BODY: HalfOutline = &[
    (vec2(0.1, -0.56), &[]),
    (vec2(0.4, -0.46), &["shoulders", "build"]),
    (vec2(0.32, -0.2), &["chest", "build"]),
    (vec2(0.26, 0.1), &["waist", "build"]),
    (vec2(0.34, 0.42), &["hips", "build"]),
    (vec2(0.22, 1.0), &[]),
    (vec2(0.06, 1.0), &[]),
    (vec2(0.0, 0.55), &[]),
];
const FACE: HalfOutline = &[
    (vec2(0.0, -0.95), &[]),
    (vec2(0.3, -0.87), &[]),
    (vec2(0.5, -0.64), &[]),
    (vec2(0.55, -0.35), &[]),
    (vec2(0.55, -0.05), &["cheekbones", "fullness"]),
    (vec2(0.5, 0.2), &["fullness"]),
    (vec2(0.38, 0.45), &["jaw", "fullness"]),
    (vec2(0.16, 0.66), &[]),
    (vec2(0.0, 0.69), &[]),
];

/// One end of one slider.
pub struct SliderPicture<'a> {
    pub painter: &'a Painter,
    pub square: Rect,
    /// The control's name.
    pub control: &'a str,
    /// −1 for the lower end, and 1 for the upper.
    pub end: f32,
}

impl SliderPicture<'_> {
    pub fn paint_body(&self) {
        let height = if self.control == WHOLE_FIGURE { 0.82 + 0.18 * self.end } else { 1.0 };
        // The feet stay on the ground.
        let standing = |point: Vec2| vec2(0.0, 1.0) + (point - vec2(0.0, 1.0)) * height;
        self.paint_outline(BODY, 0.6, standing);
        let head = self.place(standing(vec2(0.0, -0.79)));
        self.painter.circle_stroke(head, self.length(0.19 * height), self.stroke(WHOLE_FIGURE));
    }

    pub fn paint_face(&self) {
        let chin = self.change("chin");
        self.paint_outline(FACE, 0.3, |point| {
            point + vec2(0.0, 0.6 * chin * (point.y - 0.3).max(0.0))
        });
        for side in [-1.0, 1.0] {
            let at = |x: f32, y: f32| self.place(vec2(side * x, y));
            self.painter.circle_filled(at(0.22, -0.3), 1.8, self.painter.colours().muted);
            let neck_x = 0.28 + 0.13 * self.change("neck");
            match self.control {
                "neck" => {
                    self.line(vec![at(neck_x, 0.58), at(neck_x, 0.88), at(0.75, 1.0)], "neck")
                }
                "chin" => self.line(
                    vec![
                        at(0.3, 0.5 + 0.12 * chin),
                        at(0.16, 0.66 + 0.22 * chin),
                        at(0.0, 0.69 + 0.23 * chin),
                    ],
                    "chin",
                ),
                "ears" => {
                    let size = 0.24 + 0.13 * self.end;
                    let ear = (0..=6).map(|step| Vec2::angled((step as f32 - 3.0) * 0.52) * size);
                    self.line(ear.map(|point| at(0.55 + point.x, point.y - 0.2)).collect(), "ears");
                }
                _ => {}
            }
            let nose = 0.13 * (1.0 + 0.7 * self.change("nose"));
            self.line(vec![at(0.0, -0.2), at(1.3 * nose, nose), at(0.0, 0.06 + nose)], "nose");
        }
    }

    pub fn paint_colour(&self) {
        const LIGHTNESS: [[u8; 3]; 2] = [[92, 60, 44], [240, 210, 188]];
        const WARMTH: [[u8; 3]; 2] = [[176, 158, 168], [224, 146, 84]];
        let ends = if self.control == "tone_warmth" { WARMTH } else { LIGHTNESS };
        let [red, green, blue] = ends[usize::from(self.end > 0.0)];
        let right = FACE.iter().map(|(point, _)| *point);
        let outline = right
            .clone()
            .chain(right.rev().skip(1).take(FACE.len() - 2).map(|point| point * vec2(-1.0, 1.0)));
        let outline = outline.map(|point| self.place(point * 1.1 + vec2(0.0, 0.12))).collect();
        self.painter.add(Shape::convex_polygon(
            outline,
            Color32::from_rgb(red, green, blue),
            Stroke::NONE,
        ));
        for side in [-1.0, 1.0] {
            self.painter.circle_filled(self.place(vec2(0.24 * side, -0.15)), 2.5, Color32::BLACK);
        }
        let smile = [vec2(-0.24, 0.33), vec2(-0.1, 0.44), vec2(0.1, 0.44), vec2(0.24, 0.33)];
        let smile = smile.map(|point| self.place(point)).into();
        self.painter.add(Shape::line(smile, Stroke::new(LINE_WIDTH, Color32::BLACK)));
    }

    /// The slider's own points move sideways by `exaggeration` of their distance from the middle, and are marked.
    fn paint_outline(&self, half: HalfOutline, exaggeration: f32, reshape: impl Fn(Vec2) -> Vec2) {
        for side in [-1.0, 1.0] {
            let placed = |(point, controls): &(Vec2, &[&str])| {
                let is_moved = controls.contains(&self.control);
                let width = 1.0 + exaggeration * self.end * f32::from(is_moved);
                (self.place(reshape(vec2(side * width * point.x, point.y))), is_moved)
            };
            let points = Vec::from_iter(half.iter().map(placed));
            self.line(points.iter().map(|(point, _)| *point).collect(), WHOLE_FIGURE);
            for run in points.windows(3).filter(|run| run[1].1) {
                let [before, own, after] = [0, 1, 2].map(|index| run[index].0);
                self.line(vec![own.lerp(before, 0.6), own, own.lerp(after, 0.6)], self.control);
            }
        }
    }

    /// A line of the part that the slider of this name changes.
    fn line(&self, points: Vec<Pos2>, control: &str) {
        self.painter.add(Shape::line(points, self.stroke(control)));
    }

    fn stroke(&self, control: &str) -> Stroke {
        match control == self.control {
            true => Stroke::new(MARKED_WIDTH, self.painter.colours().accent),
            false => Stroke::new(LINE_WIDTH, self.painter.colours().muted),
        }
    }

    /// How much the part of this name is changed.
    fn change(&self, control: &str) -> f32 {
        if control == self.control { self.end } else { 0.0 }
    }

    fn place(&self, point: Vec2) -> Pos2 {
        self.square.center() + point * self.length(1.0)
    }

    fn length(&self, length: f32) -> f32 {
        length * self.square.height() / 2.0
    }
}

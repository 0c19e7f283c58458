//! Turns the whole booth inside its window, for a screen that hangs on its side.
//!
//! The screens are laid out upright, and know nothing of it. Doing it here needs nothing of the desktop,
//! and a touch stays where the finger is.

use egui::epaint::{ClippedPrimitive, ClippedShape, Primitive};
use egui::{Context, Event, FullOutput, Id, Pos2, RawInput, Rect, Shape, Vec2};

/// As an egui plugin it follows whatever was last [set](Self::set).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ScreenRotation {
    /// Clockwise.
    pub quarter_turns: u32,
}

impl ScreenRotation {
    /// It takes effect from the next frame on.
    pub fn set(self, context: &Context) {
        context.data_mut(|data| data.insert_temp(Id::unique("next rotation"), self));
    }

    /// That of this frame.
    pub fn of(context: &Context) -> Self {
        context.data(|data| data.get_temp(Id::NULL)).unwrap_or_default()
    }

    /// The window that an upright `screen` fills.
    pub fn window_rect(self, screen: Rect) -> Rect {
        Rect::from_min_size(Pos2::ZERO, self.turned(screen.size()).abs())
    }

    fn turned(self, vector: Vec2) -> Vec2 {
        (0..self.quarter_turns).fold(vector, |vector, _| Vec2::new(-vector.y, vector.x))
    }

    /// Where a `point` of a rectangle of this `size` is once that has been turned.
    fn place(self, point: Pos2, size: Vec2) -> Pos2 {
        (self.turned(point.to_vec2() - size / 2.0) + self.turned(size).abs() / 2.0).to_pos2()
    }

    fn inverse(self) -> Self {
        Self { quarter_turns: (4 - self.quarter_turns) % 4 }
    }
}

impl egui::Plugin for ScreenRotation {
    fn debug_name(&self) -> &'static str {
        "ScreenRotation"
    }

    fn input_hook(&mut self, context: &Context, input: &mut RawInput) {
        *self = context.data(|data| data.get_temp(Id::unique("next rotation"))).unwrap_or_default();
        // egui need not be told the window's size in every frame.
        let window = context.data_mut(|data| {
            data.insert_temp(Id::NULL, *self);
            let window = data.get_temp_mut_or_default::<Option<Rect>>(Id::unique("window"));
            *window = input.screen_rect.or(*window);
            *window
        });
        let Some(window) = window.filter(|_| self.quarter_turns != 0) else { return };
        let back = self.inverse();
        input.screen_rect = Some(back.window_rect(window));
        for event in &mut input.events {
            if let Event::PointerMoved(pos)
            | Event::PointerButton { pos, .. }
            | Event::Touch { pos, .. } = event
            {
                *pos = back.place(*pos, window.size());
            }
        }
    }

    fn output_hook(&mut self, context: &Context, output: &mut FullOutput) {
        if self.quarter_turns == 0 {
            return;
        }
        let screen = context.viewport_rect();
        let place = |point| self.place(point, screen.size());
        let place_rect = |rect: Rect| Rect::from_two_pos(place(rect.min), place(rect.max));
        let primitives =
            context.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let shape = match primitive {
                Primitive::Mesh(mut mesh) => {
                    mesh.vertices.iter_mut().for_each(|vertex| vertex.pos = place(vertex.pos));
                    mesh.into()
                }
                // A blit turns its own picture.
                Primitive::Callback(callback) => {
                    egui::PaintCallback { rect: place_rect(callback.rect), ..callback }.into()
                }
                Primitive::Clear(area) => Shape::Clear(place_rect(area)),
            };
            output.shapes.push(ClippedShape::new(place_rect(clip_rect.intersect(screen)), shape));
        }
    }
}

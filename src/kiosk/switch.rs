//! The whole booth by one key or button: a press goes on, and a long press is the other choice.

use egui::{Context, Event, Key};

const HOLD_S: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    Press,
    Hold,
}

#[derive(Default)]
pub struct Switch {
    /// Whether this visitor uses it, and so should be told what it does.
    pub is_used: bool,
    /// When it went down, until that has had its effect.
    down_s: Option<f64>,
}

impl Switch {
    /// Space and Enter, unless the keyboard is on a widget.
    pub fn read(&mut self, context: &Context) -> Option<Stroke> {
        if context.memory(|memory| memory.focused().is_some()) {
            return None;
        }
        context.input(|input| {
            let mut stroke = None;
            for event in &input.events {
                match event {
                    Event::Key {
                        key: Key::Space | Key::Enter,
                        pressed: true,
                        repeat: false,
                        ..
                    } => (self.is_used, self.down_s) = (true, Some(input.time)),
                    Event::Key { key: Key::Space | Key::Enter, pressed: false, .. } => {
                        stroke = self.down_s.take().map(|_| Stroke::Press)
                    }
                    _ => {}
                }
            }
            stroke.or(self
                .down_s
                .take_if(|down_s| input.time - *down_s >= HOLD_S)
                .map(|_| Stroke::Hold))
        })
    }
}

//! How the single key reaches every choice.
//!
//! A press moves a mark from stop to stop, and a long press chooses the marked one. That opens a list or a
//! slider, in which each press takes its next value, until a long press closes it again.

use strum::VariantArray;

use super::screen_desc::{ButtonDesc, VisitorView};
use super::sliders;
use crate::avatar::{Blending, Look};
use crate::kiosk::choices::Choice;
use crate::kiosk::flow::Action;
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::single_key::{KeyBinding, KeyBindings};

/// The key takes a slider through its range in this many steps.
const SLIDER_STEPS: f32 = 6.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum KeyFocus {
    #[default]
    Keep,
    Surprise,
    List {
        choice: Choice,
        is_open: bool,
    },
    /// The stop for all the sliders.
    Sliders,
    /// By its place among those that are offered.
    Slider {
        index: usize,
        is_open: bool,
    },
    Retake,
    Delete,
}

impl KeyFocus {
    /// What the marked button does, if the flow knows it.
    pub fn action(self) -> Option<Action> {
        self.button().map(|button| button.action)
    }

    pub(super) fn bindings(self, view: &VisitorView, blending: Blending) -> KeyBindings {
        let bind = |phrase, command| Some(KeyBinding { phrase, command });
        let go = UiCommand::MoveKeyFocus;
        let press = match self.next_look(view) {
            Some(look) => UiCommand::Restyle(look, blending),
            None => go(self.next_stop(view)),
        };
        let hold = match self {
            Self::Keep | Self::Retake | Self::Delete => self.button().and_then(ButtonDesc::binding),
            Self::Surprise => bind("button.choose", UiCommand::Surprise(blending)),
            Self::List { choice, is_open } => {
                bind("button.choose", go(Self::List { choice, is_open: !is_open }))
            }
            Self::Sliders => bind("button.choose", go(Self::Slider { index: 0, is_open: false })),
            Self::Slider { index, is_open } => {
                bind("button.choose", go(Self::Slider { index, is_open: !is_open }))
            }
        };
        KeyBindings { press: bind("button.next", press), hold }
    }

    fn button(self) -> Option<ButtonDesc> {
        match self {
            Self::Keep => Some(ButtonDesc::KEEP),
            Self::Retake => Some(ButtonDesc::RETAKE),
            Self::Delete => Some(ButtonDesc::DELETE),
            _ => None,
        }
    }

    fn next_stop(self, view: &VisitorView) -> Self {
        if let Self::Slider { index, .. } = self {
            let next = Self::Slider { index: index + 1, is_open: false };
            return if index + 1 < sliders::offered().count() { next } else { Self::Sliders };
        }
        let choices = Choice::VARIANTS
            .iter()
            .filter(|choice| choice.names(view.catalogue, view.styles).len() > 1);
        let lists = choices.map(|&choice| Self::List { choice, is_open: false });
        let stops = [Self::Keep, Self::Surprise].into_iter().chain(lists).chain([
            Self::Sliders,
            Self::Retake,
            Self::Delete,
        ]);
        stops.skip_while(|stop| *stop != self).nth(1).unwrap_or_default()
    }

    /// With the next value of the list or slider that is open.
    fn next_look(self, view: &VisitorView) -> Option<Look> {
        let mut look = view.look.clone();
        match self {
            Self::List { choice, is_open: true } => {
                let names = choice.names(view.catalogue, view.styles);
                let later =
                    names.iter().skip_while(|name| *name != choice.chosen(view.look)).skip(1);
                choice.choose(&mut look, later.chain(&names).next()?);
            }
            Self::Slider { index, is_open: true } => {
                let control = sliders::offered().nth(index)?;
                let ([low, high], value) = (control.range, look.adjustments.get(&control.name));
                let step = (high - low) / SLIDER_STEPS;
                look.adjustments
                    .set(control, if value > high - step / 2.0 { low } else { value + step });
            }
            _ => return None,
        }
        Some(look)
    }
}

//! Choosing a look: by dragging, and by the single key.

use std::collections::HashSet;

use strum::VariantArray;

use super::*;
use crate::character::adjustments::CONTROLS;
use crate::kiosk::choices::Choice;
use crate::kiosk::flow::Flow;

/// There is no avatar, so the choices only change the look that is asked for.
fn showing() -> Booth {
    let mut booth = Booth::open_without_workers();
    booth.kiosk().flow = Flow::at(State::Showing(None));
    booth.steps(2);
    booth
}

impl Booth {
    fn stay_and_key(&mut self, held_s: f64) {
        self.kiosk().flow.note_input();
        self.key(held_s);
    }
}

#[test]
fn one_key_reaches_every_item_and_every_slider() {
    let (mut booth, catalogue) = (showing(), catalogue::for_tests());
    booth.key(0.1);
    let before = booth.kiosk().look.clone();
    booth.key(1.2);
    assert_ne!(booth.kiosk().look, before, "the second stop is the surprise");

    for choice in Choice::VARIANTS.iter().filter(|choice| **choice != Choice::Style) {
        let names = choice.names(catalogue, &[]);
        booth.key(0.1);
        booth.key(1.2);
        let reached = names.iter().map(|_| {
            booth.stay_and_key(0.1);
            choice.chosen(&booth.kiosk().look).to_owned()
        });
        assert_eq!(HashSet::<String>::from_iter(reached), HashSet::from_iter(names));
        booth.key(1.2);
    }

    booth.key(0.1);
    booth.key(1.2);
    let offered = || CONTROLS.iter().filter(|control| control.in_booth);
    for _ in offered() {
        for held_s in [1.2, 0.1, 1.2, 0.1] {
            booth.stay_and_key(held_s);
        }
    }
    assert!(
        offered().all(|control| booth.kiosk().look.adjustments.get(&control.name) != control.usual)
    );
    for held_s in [0.1, 0.1, 1.2] {
        booth.key(held_s);
    }
    assert!(booth.shows("Delete your scan?"));
}

#[test]
fn long_press_is_shown_filling() {
    let mut booth = showing();
    booth.settle();
    booth.harness.key_down(egui::Key::Space);
    booth.steps(1);
    booth.wait(0.5);
    assert!(
        (booth.kiosk().visitor_ui.single_key.held - 0.5).abs() < 0.01 && booth.shows("Hold: Keep")
    );
}

#[test]
fn list_scrolls_by_dragging_and_that_chooses_nothing() {
    let mut booth = showing();
    let (finger, before) = (booth.aim_at("Locs"), booth.kiosk().look.clone());
    let top = |booth: &Booth| booth.harness.get_by_label("Turban").rect().top();
    let top_before = top(&booth);
    booth.harness.hover_at(finger);
    booth.harness.drag_at(finger);
    for step in 0..5 {
        booth.harness.hover_at(finger - egui::vec2(0.0, 20.0 * step as f32));
        booth.wait(0.05);
    }
    booth.harness.drop_at(finger - egui::vec2(0.0, 80.0));
    booth.steps(2);
    assert!(top(&booth) < top_before - 50.0);
    assert_eq!(booth.kiosk().look, before);
}

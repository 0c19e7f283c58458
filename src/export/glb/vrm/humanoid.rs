//! Which of the figure's bones is which of VRM's humanoid.

use std::io;

use serde_json::{Map, Value, json};

use crate::export::glb::model::Model;

/// VRM's name, and then the figure's.
const TRUNK: [(&str, &str); 6] = [
    ("hips", "Hips"),
    ("spine", "Spine"),
    ("chest", "Spine1"),
    ("upperChest", "Spine2"),
    ("neck", "Neck"),
    ("head", "Head"),
];
/// The same, after the name of the side.
const ON_EACH_SIDE: [(&str, &str); 24] = [
    ("Eye", "Eye"),
    ("UpperLeg", "UpLeg"),
    ("LowerLeg", "Leg"),
    ("Foot", "Foot"),
    ("Toes", "ToeBase"),
    ("Shoulder", "Shoulder"),
    ("UpperArm", "Arm"),
    ("LowerArm", "ForeArm"),
    ("Hand", "Hand"),
    ("ThumbMetacarpal", "HandThumb1"),
    ("ThumbProximal", "HandThumb2"),
    ("ThumbDistal", "HandThumb3"),
    ("IndexProximal", "HandIndex1"),
    ("IndexIntermediate", "HandIndex2"),
    ("IndexDistal", "HandIndex3"),
    ("MiddleProximal", "HandMiddle1"),
    ("MiddleIntermediate", "HandMiddle2"),
    ("MiddleDistal", "HandMiddle3"),
    ("RingProximal", "HandRing1"),
    ("RingIntermediate", "HandRing2"),
    ("RingDistal", "HandRing3"),
    ("LittleProximal", "HandPinky1"),
    ("LittleIntermediate", "HandPinky2"),
    ("LittleDistal", "HandPinky3"),
];

/// The figure's name for each side, and the sign of X there.
pub const SIDES: [(&str, f32); 2] = [("Left", 1.0), ("Right", -1.0)];

pub fn json(model: &Model) -> io::Result<Value> {
    let mut bones = Map::new();
    for (theirs, own) in TRUNK {
        bones.insert(theirs.into(), json!({"node": model.bone(own)?}));
    }
    for (side, _) in SIDES {
        for (theirs, own) in ON_EACH_SIDE {
            let node = model.bone(&format!("{side}{own}"))?;
            bones.insert(side.to_lowercase() + theirs, json!({"node": node}));
        }
    }
    Ok(json!({"humanBones": bones}))
}

//! What a joint's name hints at, in the common naming schemes and in MikuMikuDance's.

/// Endings of the names of joints, once sides, numbers and [`FILLERS`] are left out.
pub const HEAD: &[&str] = &["head", "頭"];
pub const ELBOW: &[&str] = &["elbow", "forearm", "lowerarm", "forearmbend", "ひじ", "肘"];
pub const WRIST: &[&str] = &["hand", "wrist", "手首"];
pub const KNEE: &[&str] = &["knee", "shin", "calf", "lowerleg", "ひざ", "膝"];
pub const ANKLE: &[&str] = &["foot", "ankle", "足首"];

const LEFT: &[&str] = &["l", "left", "左"];
const RIGHT: &[&str] = &["r", "right", "右"];
/// Words that only say that this is a joint.
const FILLERS: &[&str] = &["jnt", "joint", "jt", "bone", "bn", "bind", "def"];

/// Whether a name has one of the `endings`. `mixamorig:LeftHand` and `hand_l_JNT` are wrists, and
/// `LeftHandIndex1` is not.
pub fn is(name: &str, endings: &[&str]) -> bool {
    let says_what =
        |word: &String| [LEFT, RIGHT, FILLERS].iter().all(|list| !list.contains(&word.as_str()));
    let letters = String::from_iter(words(name).into_iter().filter(says_what));
    endings.iter().any(|ending| letters.ends_with(ending))
}

/// 1 if the name says left, -1 if it says right, and otherwise 0.
pub fn leftness(name: &str) -> f32 {
    let words = words(name);
    // A side that is spelled out may be joined to the next word, as in `lefthand` or `左足`.
    let says = |side: &[&str]| {
        let is_side = |word: &String| {
            side.iter().any(|side| word == side || (side.len() > 1 && word.starts_with(side)))
        };
        f32::from(words.iter().any(is_side))
    };
    says(LEFT) - says(RIGHT)
}

/// The words of a name, in lower case. A word ends at anything but a letter, and before a capital
/// that follows or leads small letters, so `LHipJoint` has three.
fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in name.split(|c: char| !c.is_alphabetic()) {
        let letters = Vec::from_iter(run.chars());
        let is_small = |index: usize| letters.get(index).is_some_and(|c| c.is_lowercase());
        for (index, letter) in letters.iter().enumerate() {
            if index == 0 || letter.is_uppercase() && (is_small(index - 1) || is_small(index + 1)) {
                words.push(String::new());
            }
            let last = words.len() - 1;
            words[last].extend(letter.to_lowercase());
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn left_wrist_is_known_in_many_schemes_and_its_neighbours_are_not_wrists() {
        let names =
            "mixamorig:LeftHand,lHand,LWrist,hand.L.001,l_hand_JNT,Bip01 L Hand,lefthand,左手首";
        for name in names.split(',') {
            assert!(is(name, WRIST) && leftness(name) == 1.0, "{name}");
        }
        for name in ["RightHandIndex1", "RightHand_End", "hand_twist_r", "右手捩"] {
            assert!(!is(name, WRIST) && leftness(name) == -1.0, "{name}");
        }
    }
}

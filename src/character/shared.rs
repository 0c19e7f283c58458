//! One character for several builders, so that its garments are made and held only once.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::Character;
use crate::pack::{Pack, PackError};

/// Its clones share a character for as long as somebody holds it.
#[derive(Clone, Default)]
pub struct SharedCharacter(Arc<Mutex<Weak<Character>>>);

impl SharedCharacter {
    pub fn get_or_load(&self, pack: &Pack) -> Result<Arc<Character>, PackError> {
        if let Some(character) = self.0.lock().upgrade() {
            return Ok(character);
        }
        // Loading runs on rayon's pool, so the lock is not held meanwhile.
        let character = Arc::new(Character::load(pack)?);
        *self.0.lock() = Arc::downgrade(&character);
        Ok(character)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pack;

    #[test]
    fn character_is_loaded_once_and_freed_with_its_last_user() {
        let (shared, pack) = (SharedCharacter::default(), pack::for_tests());
        let first = shared.get_or_load(&pack).unwrap();
        assert!(Arc::ptr_eq(&first, &shared.clone().get_or_load(&pack).unwrap()));
        assert!(Arc::into_inner(first).is_some());
    }
}

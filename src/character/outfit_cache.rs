//! The outfits that have been layered so far. Each takes about a second to make.
//!
//! The meshes of all of them hold 70 MB, so the booth moves them to files. Reading one back takes about as
//! long as a frame. The files have no names, and go when the program ends.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::layers::{Layers, Underlay};
use super::{Garment, Piece, Worn};

#[derive(Default)]
pub struct OutfitCache(Mutex<Vec<(Vec<Garment>, Entry)>>);

enum Entry {
    InMemory(Arc<Layers>),
    InFile(StoredLayers),
}

struct StoredLayers {
    /// The meshes of the garments, and then that of the skin.
    file: File,
    /// Without their meshes.
    garments: Vec<Worn>,
    /// Those who wear it at the same time share it.
    in_use: Weak<Layers>,
}

impl OutfitCache {
    /// None if it must be made, as when its file cannot be read.
    pub fn get(&self, garments: &[Garment]) -> Option<Arc<Layers>> {
        let mut entries = self.0.lock();
        match &mut entries.iter_mut().find(|(made, _)| made == garments)?.1 {
            Entry::InMemory(layers) => Some(layers.clone()),
            Entry::InFile(stored) => stored.in_use.upgrade().or_else(|| stored.read().ok()),
        }
    }

    pub fn insert(&self, garments: &[Garment], layers: Arc<Layers>) {
        let mut entries = self.0.lock();
        entries.retain(|(made, _)| made != garments);
        entries.push((garments.to_vec(), Entry::InMemory(layers)));
    }

    /// Moves every outfit to a file on the disk of `folder`, and returns their garments. After an error the
    /// rest stay in memory.
    pub fn store_in(&self, folder: &Path) -> io::Result<Vec<Garment>> {
        let mut entries = self.0.lock();
        for (_, entry) in entries.iter_mut() {
            if let Entry::InMemory(layers) = entry {
                *entry = Entry::InFile(StoredLayers::write(layers, folder)?);
            }
        }
        Ok(entries.iter().flat_map(|(garments, _)| garments.clone()).collect())
    }
}

impl StoredLayers {
    fn write(layers: &Arc<Layers>, folder: &Path) -> io::Result<Self> {
        let (garments, (skin, under_skin)) = (&layers.garments, &layers.skin);
        let meshes = Vec::from_iter(garments.iter().map(|(worn, under)| (&worn.piece, under)));
        let bytes = postcard::to_stdvec(&(meshes, &**skin, under_skin));
        let mut file = tempfile::tempfile_in(folder)?;
        file.write_all(&bytes.map_err(io::Error::other)?)?;
        let garments = garments.iter().map(|(worn, _)| worn.with_piece(Piece::default())).collect();
        Ok(Self { file, garments, in_use: Arc::downgrade(layers) })
    }

    fn read(&mut self) -> io::Result<Arc<Layers>> {
        let mut bytes = vec![0; self.file.metadata()?.len() as usize];
        self.file.read_exact_at(&mut bytes, 0)?;
        let (meshes, skin, under_skin): (Vec<(Piece, Underlay)>, Piece, Underlay) =
            postcard::from_bytes(&bytes).map_err(io::Error::other)?;
        let garments = self.garments.iter().zip(meshes);
        let garments = garments.map(|(worn, (piece, under))| (worn.with_piece(piece), under));
        let layers =
            Arc::new(Layers { garments: garments.collect(), skin: (skin.into(), under_skin) });
        self.in_use = Arc::downgrade(&layers);
        Ok(layers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_outfit_leaves_memory_with_its_last_wearer_and_comes_back_the_same() {
        let character = crate::character::for_tests();
        let outfit = &crate::catalogue::for_tests().wardrobe.outfits.get("jacket").unwrap().pieces;
        let (cache, folder) = (OutfitCache::default(), tempfile::tempdir().unwrap());
        let made = character.layer(outfit).unwrap();
        let copy = StoredLayers::write(&made, folder.path()).unwrap().read().unwrap();
        cache.insert(outfit, copy.clone());

        assert!(cache.store_in(&folder.path().join("missing")).is_err());
        assert!(cache.store_in(folder.path()).unwrap() == *outfit);
        assert!(Arc::ptr_eq(&cache.get(outfit).unwrap(), &copy));
        assert!(Arc::into_inner(copy).is_some());
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);

        let dressed = |layers: &Layers| {
            let mut outer = Vec::new();
            let garments = layers.garments.iter().map(|(worn, under)| (&worn.piece, under));
            let fitted = |(piece, under): (&Piece, &Underlay)| {
                let mut mesh = piece.on(character.rest());
                under.tuck(&mut mesh.positions, &outer);
                outer.extend(&mesh.positions);
                (mesh.positions, mesh.uvs, mesh.triangles, under.influences.clone())
            };
            Vec::from_iter(garments.chain([(&*layers.skin.0, &layers.skin.1)]).map(fitted))
        };
        assert!(dressed(&cache.get(outfit).unwrap()) == dressed(&made));
    }
}

// Opens a GLB or a VRM in three.js, without drawing, and prints what it measures as JSON. Lengths are
// metres. Node must run it in the folder that holds three and three-vrm.

import { readFileSync } from "node:fs";
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { AnimationMixer, Box3, LoopOnce, Object3D, Texture, Vector3 } from "three";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";

const FRAME_S = 1 / 60;

// Node cannot decode pictures.
const blankTextures = () => ({ name: "blank", loadTexture: async () => new Texture() });
const loader = new GLTFLoader().register(blankTextures);
loader.register((parser) => new VRMLoaderPlugin(parser));
const gltf = await loader.parseAsync(new Uint8Array(readFileSync(process.argv[1])).buffer, "");
const { scene } = gltf;
const meshes = [];
scene.traverse((node) => node.isSkinnedMesh && meshes.push(node));

/** Where some corners of a part's triangles are now. */
function corners(mesh, count = 400) {
  scene.updateMatrixWorld(true);
  const { index } = mesh.geometry;
  const corner = (_, i) => index.getX(Math.floor((i * index.count) / count));
  return Array.from({ length: count }, corner).map((i) => mesh.getVertexPosition(i, new Vector3()));
}

const part = (name) => meshes.find((mesh) => mesh.material.name === name);
const everything = () => meshes.flatMap((mesh) => corners(mesh));
const furthest = (from, to) => Math.max(...from.map((point, i) => point.distanceTo(to[i])));
const place = (bone) => bone.getWorldPosition(new Vector3());

function measureShow() {
  const [clip] = gltf.animations;
  const mixer = new AnimationMixer(scene);
  const action = mixer.clipAction(clip).setLoop(LoopOnce);
  action.clampWhenFinished = true;
  const seek = (time) => {
    action.reset().play();
    mixer.setTime(time);
  };
  seek(0);
  const first = everything();
  // The renderer does this once, and culls by the result.
  meshes.forEach((mesh) => mesh.computeBoundingSphere());
  const head = part("head");
  const lid = head.morphTargetDictionary.eyeBlinkLeft;
  const [outside, blinks, paths] = [[], [], []];
  for (let time = 0; time < clip.duration; time += FRAME_S) {
    seek(time);
    blinks.push(head.morphTargetInfluences[lid]);
    if (blinks.length % 20 !== 0) continue;
    for (const mesh of meshes) {
      outside.push(Math.max(...corners(mesh, 50).map((at) => mesh.boundingSphere.distanceToPoint(at))));
    }
    paths.push(...head.skeleton.bones.map(place));
  }
  seek(clip.duration);
  return {
    outside_bounds: Math.max(...outside),
    jump_at_loop: furthest(first, everything()),
    strongest_blink: Math.max(...blinks),
    eyes: new Box3().setFromPoints(corners(part("eyes"))).getCenter(new Vector3()).toArray(),
    bone_paths: paths.map((point) => point.toArray()),
  };
}

function measureVrm(vrm) {
  const bone = (name) => vrm.humanoid.getRawBoneNode(name);
  const run = (seconds, each = () => {}) => {
    for (let time = 0; time < seconds; time += FRAME_S) {
      each(time);
      vrm.update(FRAME_S);
    }
  };
  const styled = everything();
  const names = Object.keys(vrm.humanoid.humanBones);
  const bones = Object.fromEntries(names.map((name) => [name, place(bone(name)).toArray()]));
  const box = new Box3().setFromObject(scene, true);
  run(3);
  const sag = furthest(styled, everything());

  const face = () => corners(part("head"), 4000);
  const neutral = face();
  const expressions = {};
  for (const name of Object.keys(vrm.expressionManager.expressionMap)) {
    vrm.expressionManager.setValue(name, 1);
    vrm.expressionManager.update();
    expressions[name] = furthest(neutral, face());
    vrm.expressionManager.resetValues();
  }
  run(FRAME_S);

  // The first corner of the eyes is a pupil.
  const [ahead] = corners(part("eyes"));
  vrm.lookAt.target = new Object3D();
  vrm.lookAt.target.position.copy(ahead).add(new Vector3(1, 1, 2));
  run(FRAME_S);
  const pupil = corners(part("eyes"))[0].sub(ahead).toArray();

  // The hips move without turning, so whatever moves against them has swung.
  const hips = vrm.humanoid.getNormalizedBoneNode("hips");
  const swings = { hair1: 0, clothes1: 0, body: 0 };
  const fromHips = (name) => corners(part(name)).map((point) => point.sub(place(bone("hips"))));
  const still = Object.fromEntries(Object.keys(swings).map((name) => [name, fromHips(name)]));
  const swung = (name) => furthest(still[name], fromHips(name));
  run(2, (time) => {
    for (const name in swings) swings[name] = Math.max(swings[name], swung(name));
    hips.position.x = 0.15 * Math.sin(2 * Math.PI * time);
  });
  run(4);
  const unsettled = Math.max(...Object.keys(swings).map(swung));
  return { bones, soles: box.min.y, sag, expressions, pupil, swings, unsettled };
}

const { vrm } = gltf.userData;
console.log(JSON.stringify(vrm ? measureVrm(vrm) : measureShow()));

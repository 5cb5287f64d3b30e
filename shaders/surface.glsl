// From a pixel's triangle id to the surface under it: position, normals and material, with textures if TEXTURED.

struct Hit {
    uint slot;
    uint triangle;
};

// Empty slots and chunks start where the next one does, so the last that starts at or before the id owns it.
Hit find_hit(uint id) {
    uint chunk = 0, in_chunk = 0;
    for (uint span = constants.chunk_count; span > 1; span -= span / 2) {
        chunk += chunk_starts[chunk + span / 2] <= id ? span / 2 : 0;
    }
    id -= chunk_starts[chunk];
    [[unroll]] for (uint step = CHUNK_SIZE / 2; step > 0; step /= 2) {
        in_chunk += chunks[chunk].first_triangles[in_chunk + step] <= id ? step : 0;
    }
    return Hit(chunk * CHUNK_SIZE + in_chunk, id - chunks[chunk].first_triangles[in_chunk]);
}

struct Surface {
    vec3 position;
    float view_depth;
    vec3 to_eye;
    vec3 face_normal; // of the flat triangle, on the side that is seen
    vec3 normal;
    vec3 bulge; // from the flat triangle to the smooth surface that its vertex normals describe
    vec3 albedo;
    float metallic;
    float roughness;
    float occlusion;
    vec3 emission;
};

struct Triangle {
    vec3 start;
    vec3 u;
    vec3 v;
    vec3 normal;
    vec3 dual_u; // a point's offset from `start`, dotted with these, gives its weights for corners 1 and 2
    vec3 dual_v;
};

Triangle make_triangle(mat4x3 place, mat3 corners) {
    Triangle t;
    t.start = place * vec4(corners[0], 1.0);
    // Edges are taken in the mesh's frame, so a small triangle keeps its shape far from the view.
    t.u = mat3(place) * (corners[1] - corners[0]);
    t.v = mat3(place) * (corners[2] - corners[0]);
    vec3 area = cross(t.u, t.v);
    t.normal = normalize_or(area, vec3(0.0, 1.0, 0.0));
    float inverse_area = 1.0 / max(dot(area, t.normal), 1e-35);
    t.dual_u = cross(t.v, t.normal) * inverse_area;
    t.dual_v = cross(t.normal, t.u) * inverse_area;
    return t;
}

vec2 weights_of(Triangle t, vec3 offset) {
    return vec2(dot(offset, t.dual_u), dot(offset, t.dual_v));
}

#ifdef TEXTURED
BUFFER(BIND_TEXTURE_SLOTS) readonly buffer TextureSlots { uint texture_slots[]; };

// `uv` holds the coordinates and their change per pixel in x and y. `pending` stands in until the texture is uploaded.
vec4 sample_texture(uint reference, mat3x2 uv, vec4 pending) {
    if (reference == NONE) return vec4(1.0);
    uint image = texture_slots[reference & ((1u << SAMPLER_SHIFT) - 1u)], filtering = reference >> SAMPLER_SHIFT;
    if (image == NONE) return pending;
    return textureGrad(nonuniformEXT(sampler2D(textures[image], samplers[filtering])), uv[0], uv[1], uv[2]);
}

// The directions in which a normal map's red and green point, both at right angles to `normal`.
mat2x3 tangent_frame(Mesh mesh, uvec3 vertices, vec3 weights, mat3 linear, float handedness, Triangle t, mat2 uv_edges, vec3 normal) {
    vec4 authored = vec4(0.0);
    if (mesh.tangents != NONE) {
        [[unroll]] for (int i = 0; i < 3; i++) {
            authored += vec4_table[nonuniformEXT(mesh.storage)].at[mesh.tangents + vertices[i]] * weights[i];
        }
    }
    vec3 right = linear * authored.xyz;
    float side = authored.w * handedness;
    if (authored.xyz == vec3(0.0)) {
        float orientation = sign(determinant(uv_edges));
        right = (t.u * uv_edges[1].y - t.v * uv_edges[0].y) * orientation;
        vec3 up = (t.u * uv_edges[1].x - t.v * uv_edges[0].x) * orientation;
        side = dot(cross(normal, right), up);
    }
    right = normalize_or(right - normal * dot(right, normal), vec3(0.0));
    return mat2x3(right, cross(normal, right) * (side < 0.0 ? -1.0 : 1.0));
}
#endif

Surface surface_at(uint view, ivec2 pixel, Hit hit, Instance instance) {
    Mesh mesh = meshes[instance.mesh];
    Material material = materials[instance.material];
    mat4x3 place = placement(instance, views[view].raster_view, constants.cell_size);
    uvec3 vertices = uvec3_table[nonuniformEXT(mesh.storage)].at[mesh.triangles + hit.triangle];
    mat3 corners;
    [[unroll]] for (int i = 0; i < 3; i++) corners[i] = vec3_table[nonuniformEXT(mesh.storage)].at[mesh.positions + vertices[i]];
    Triangle t = make_triangle(place, corners);

    vec2 at = vec2(pixel);
    vec3 origin = views[view].origin + views[view].origin_dx * at.x + views[view].origin_dy * at.y;
    vec3 direction = views[view].direction + views[view].direction_dx * at.x + views[view].direction_dy * at.y;
    float approach = dot(direction, t.normal);
    approach = abs(approach) < 1e-12 ? -1e-12 : approach;

    Surface s;
    s.view_depth = dot(t.start - origin, t.normal) / approach;
    s.position = origin + direction * s.view_depth;
    vec2 exact = weights_of(t, s.position - t.start);
    vec3 weights = vec3(1.0 - exact.x - exact.y, exact);
    if (!all(greaterThan(weights, vec3(-0.05)))) {
        // Snapping can give a sliver a pixel whose ray passes far outside it.
        weights = clamp(weights, 1e-6, 1.0);
        weights /= weights.x + weights.y + weights.z;
        s.position = t.start + t.u * weights.y + t.v * weights.z;
        s.view_depth = dot(s.position, raster_views[views[view].raster_view].forward);
    }
    s.to_eye = -normalize(direction);

    float handedness = (instance.flags & INSTANCE_MIRRORED) != 0 ? -1.0 : 1.0;
    vec3 outward = t.normal * handedness;
    float side = material.double_sided != 0 && approach * handedness > 0.0 ? -1.0 : 1.0;
    s.face_normal = outward * side;
    s.normal = outward;
    s.bulge = vec3(0.0);
    if (mesh.normals != NONE) {
        mat3 linear = mat3(place), turn = cofactor(linear / max_of(abs(linear[0]) + abs(linear[1]) + abs(linear[2])));
        vec3 blended = vec3(0.0), inside = t.u * weights.y + t.v * weights.z;
        [[unroll]] for (int i = 0; i < 3; i++) {
            vec3 normal = vec3_table[nonuniformEXT(mesh.storage)].at[mesh.normals + vertices[i]];
            normal = normalize_or(turn * normal * handedness, outward);
            blended += normal * weights[i];
            vec3 from_corner = inside - (i == 0 ? vec3(0.0) : i == 1 ? t.u : t.v);
            s.bulge -= normal * side * (weights[i] * min(dot(from_corner, normal * side), 0.0));
        }
        s.normal = normalize_or(blended, outward);
    }

    s.albedo = material.albedo;
    s.metallic = material.metallic;
    s.roughness = material.roughness;
    s.occlusion = 1.0;
    s.emission = material.emission;

#ifdef TEXTURED
    mat3x2 corner_uvs = mat3x2(0.0);
    if (mesh.uvs != NONE) {
        [[unroll]] for (int i = 0; i < 3; i++) corner_uvs[i] = vec2_table[nonuniformEXT(mesh.storage)].at[mesh.uvs + vertices[i]];
    }
    mat2 uv_edges = mat2(corner_uvs[1] - corner_uvs[0], corner_uvs[2] - corner_uvs[0]);
    // A neighbouring pixel's ray, slid along itself onto the triangle's plane.
    vec3 dx = views[view].origin_dx + views[view].direction_dx * s.view_depth;
    vec3 dy = views[view].origin_dy + views[view].direction_dy * s.view_depth;
    dx -= direction * (dot(dx, t.normal) / approach);
    dy -= direction * (dot(dy, t.normal) / approach);
    mat3x2 uv = mat3x2(corner_uvs[0] + uv_edges * weights.yz, uv_edges * weights_of(t, dx), uv_edges * weights_of(t, dy));

    s.albedo *= sample_texture(material.textures[TEXTURE_ALBEDO], uv, vec4(0.5)).rgb;
    s.emission *= sample_texture(material.textures[TEXTURE_EMISSIVE], uv, vec4(0.0)).rgb;
    s.occlusion += material.occlusion_strength * (sample_texture(material.textures[TEXTURE_OCCLUSION], uv, vec4(1.0)).r - 1.0);
    vec4 packed = sample_texture(material.textures[TEXTURE_METALLIC_ROUGHNESS], uv, vec4(0.0, 1.0, 0.0, 1.0));
    s.roughness *= packed.g;
    s.metallic *= packed.b;
    if (material.textures[TEXTURE_NORMAL] != NONE) {
        vec3 tilt = sample_texture(material.textures[TEXTURE_NORMAL], uv, vec4(0.5, 0.5, 1.0, 1.0)).xyz * 2.0 - 1.0;
        mat2x3 frame = tangent_frame(mesh, vertices, weights, mat3(place), handedness, t, uv_edges, s.normal);
        s.normal = normalize_or(frame * (tilt.xy * material.normal_scale) + s.normal * tilt.z, s.normal);
    }
#endif
    s.normal *= side;
    return s;
}

// From a pixel's triangle to the surface under it. TEXTURED adds textures, and EXTENDED the rest of the material.

struct Surface {
    vec3 position;
    vec3 weights; // of its triangle's corners
    float view_depth;
    vec3 to_eye;
    vec3 face_normal; // of the flat triangle, on the side that is seen
    vec3 normal;
    vec3 bulge; // from the flat triangle to the smooth surface that its vertex normals describe
    float detail_error; // how far it may be from the mesh's own triangles
    bool is_unlit;
    vec3 albedo;
    float alpha;
    float metallic;
    float roughness;
    float occlusion;
    vec3 emission;
#ifdef EXTENDED
    float ior;
    vec3 f0; // of the dielectric
    float specular;
    float coat;
    float coat_roughness;
    vec3 coat_normal;
    vec3 sheen_color;
    float sheen_roughness;
    float transmission;
    vec3 thickness; // along each of the world's axes, which the object's scale may stretch unevenly
    float film;
    vec3 film_reflectance;
    float anisotropy;
    vec3 grain; // the direction of greatest roughness
#endif
};

struct Triangle {
    vec3 start;
    vec3 u;
    vec3 v;
    vec3 normal;
    vec3 dual_u; // a point's offset from `start`, dotted with these, gives its weights for corners 1 and 2
    vec3 dual_v;
};

// A line or a point is taken for a flat strip that faces the ray.
Triangle make_triangle(mat4x3 place, mat3 corners, bool has_face, vec3 ray) {
    Triangle t;
    t.start = place * vec4(corners[0], 1.0);
    // Edges are taken in the mesh's frame, so a small triangle keeps its shape far from the view.
    t.u = mat3(place) * (corners[1] - corners[0]);
    t.v = mat3(place) * (corners[2] - corners[0]);
    if (!has_face) {
        vec3 along = normalize_or(t.u, vec3(0.0));
        t.normal = normalize_or(along * dot(along, ray) - ray, -normalize(ray));
        t.dual_u = along / max(length(t.u), 1e-30);
        t.dual_v = vec3(0.0);
        return t;
    }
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

vec4 interpolate(Mesh mesh, uint first, uvec3 vertices, vec3 weights) {
    vec4 sum = vec4(0.0);
    UNROLL_READS for (int i = 0; i < 3; i++, vertices = vertices.yzx, weights = weights.yzx) {
        sum += vec4_table[nonuniformEXT(mesh.storage)].at[first + vertices.x] * weights.x;
    }
    return sum;
}

#ifdef TEXTURED
#include "include/textures.glsl"
#include "include/texturing.glsl"
#endif

// All that is read for one triangle, whichever of its pixels is shaded.
struct Facet {
    Mesh mesh;
    Material material;
    uint material_slot;
    mat4x3 place;
    float handedness;
    bool is_simplified;
    uvec3 vertices;
    mat3 corners;
    mat3 normals; // along the world's axes, and not yet of unit length
};

Facet facet_of(uint view, Hit hit, Instance instance) {
    Facet f;
    f.mesh = meshes[instance.mesh];
    f.material = materials[instance.material];
    f.material_slot = instance.material;
    f.place = placement(instance, view, scene.cell_size);
    f.handedness = (instance.flags & INSTANCE_MIRRORED) != 0 ? -1.0 : 1.0;
    f.is_simplified = hit.triangle >= f.mesh.own_triangles;
    f.vertices = uvec3_table[nonuniformEXT(f.mesh.storage)].at[f.mesh.triangles + hit.triangle];
    mat3 linear = mat3(f.place), turn = cofactor(linear / max_of(abs(linear[0]) + abs(linear[1]) + abs(linear[2])));
    // Each corner is shifted in from the right, since a loop that stays one cannot index cheaply.
    f.corners = f.normals = mat3(0.0);
    UNROLL_READS for (int i = 0; i < 3; i++, f.vertices = f.vertices.yzx) {
        vec3 normal = f.mesh.normals == NONE ? vec3(0.0) : vec3_table[nonuniformEXT(f.mesh.storage)].at[f.mesh.normals + f.vertices.x];
        f.corners = mat3(f.corners[1], f.corners[2], vec3_table[nonuniformEXT(f.mesh.storage)].at[f.mesh.positions + f.vertices.x]);
        f.normals = mat3(f.normals[1], f.normals[2], turn * normal * f.handedness);
    }
    return f;
}

// A ray, and how those beside it differ: by `spacing` at its origin, and by `spreading` more for each unit along it.
struct RayDifferential {
    vec3 origin;
    vec3 direction;
    mat2x3 spacing;
    mat2x3 spreading;
};

RayDifferential camera_ray(uint view, ivec2 pixel) {
    mat2x3 spacing = mat2x3(views[view].origin_dx, views[view].origin_dy), spreading = mat2x3(views[view].direction_dx, views[view].direction_dy);
    return RayDifferential(ray_origin(view, vec2(pixel)), ray_direction(view, vec2(pixel)), spacing, spreading);
}

Surface surface_along(uint view, RayDifferential ray, Facet facet) {
    Mesh mesh = facet.mesh;
    Material material = facet.material;
    mat4x3 place = facet.place;
    uvec3 vertices = facet.vertices;
    float handedness = facet.handedness;

    vec3 origin = ray.origin, direction = ray.direction;
    bool has_face = mesh.corners == 3;
    Triangle t = make_triangle(place, facet.corners, has_face, direction);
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
        s.view_depth = dot(s.position, raster_views[view].forward);
    }
    s.weights = weights;
    s.detail_error = !facet.is_simplified ? 0.0 : raster_views[view].detail * (is_parallel(view) ? 1.0 : s.view_depth);
    s.to_eye = -normalize(direction);

    vec3 outward = has_face ? t.normal * handedness : t.normal;
    float side = (material.flags & MATERIAL_DOUBLE_SIDED) != 0 && dot(direction, outward) > 0.0 ? -1.0 : 1.0;
    s.face_normal = outward * side;
    s.normal = outward;
    s.bulge = vec3(0.0);
    if (mesh.normals != NONE) {
        vec3 blended = vec3(0.0), inside = t.u * weights.y + t.v * weights.z;
        [[unroll]] for (int i = 0; i < 3; i++) {
            vec3 normal = normalize_or(facet.normals[i], outward);
            blended += normal * weights[i];
            vec3 from_corner = inside - (i == 0 ? vec3(0.0) : i == 1 ? t.u : t.v);
            s.bulge -= normal * side * (weights[i] * min(dot(from_corner, normal * side), 0.0));
        }
        s.normal = normalize_or(blended, outward);
    }

    vec4 tint = mesh.colors == NONE ? vec4(1.0) : clamp(interpolate(mesh, mesh.colors, vertices, weights), 0.0, 1.0);
    s.is_unlit = (material.flags & MATERIAL_UNLIT) != 0 || (!has_face && mesh.normals == NONE);
    s.albedo = material.albedo * tint.rgb;
    s.alpha = material.alpha * tint.a;
    s.metallic = material.metallic;
    s.roughness = material.roughness;
    s.occlusion = 1.0;
    s.emission = material.emission;

#ifdef TEXTURED
    // A neighbouring pixel's ray, slid along itself onto the triangle's plane.
    vec3 dx = ray.spacing[0] + ray.spreading[0] * s.view_depth;
    vec3 dy = ray.spacing[1] + ray.spreading[1] * s.view_depth;
    dx -= direction * (dot(dx, t.normal) / approach);
    dy -= direction * (dot(dy, t.normal) / approach);

    Texturing texturing;
    texturing.material = facet.material_slot;
    texturing.textures = material.textures;
    texturing.weights = mat3x2(weights.yz, weights_of(t, dx * views[view].footprint), weights_of(t, dy * views[view].footprint));
    texturing.first_uvs = uv_corners(mesh, vertices, 0);
    texturing.second_uvs = uv_corners(mesh, vertices, 1);
    vec4 tangent = mesh.tangents == NONE ? vec4(0.0) : interpolate(mesh, mesh.tangents, vertices, weights);
    texturing.frame = tangent_frame(texturing, vec4(mat3(place) * tangent.xyz, tangent.w * handedness), t, s.normal) * side;
    apply_textures(texturing, s);
#ifdef EXTENDED
    apply_extensions(texturing, mat3(place), s);
#endif
#else
    s.normal *= side;
#endif
    return s;
}

Surface surface_at(uint view, ivec2 pixel, Facet facet) {
    return surface_along(view, camera_ray(view, pixel), facet);
}

// Reconstructs the surface at a pixel or at a ray's hit, as a visibility-buffer renderer must: it loads the triangle,
// intersects the ray with its plane for the barycentrics, interpolates the attributes and evaluates the material.
// Texture gradients come from ray differentials (Igehy 1999, "Tracing Ray Differentials").
//
// TEXTURED adds textures, and EXTENDED the material extensions. Include views.glsl first.

struct Surface {
    vec3 position;
    vec3 barycentrics; // of its triangle's three corners
    float view_depth;
    vec3 to_eye;
    vec3 face_normal; // of the flat triangle, on the side that is seen
    vec3 normal;
    vec3 bulge; // from the flat triangle to the smooth surface that its vertex normals describe
    float detail_error; // how far this level of detail may be from the full-detail mesh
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
    vec3 anisotropy_direction; // the direction of greatest roughness
#endif
};

struct Triangle {
    vec3 start;
    vec3 u;
    vec3 v;
    vec3 normal;
    vec3 dual_u; // a point's offset from `start`, dotted with these two, gives the barycentrics of corners 1 and 2
    vec3 dual_v;
};

// Transforms a triangle to relative positions. A line or a point is treated as a flat strip that faces the ray.
Triangle make_triangle(mat4x3 transform, mat3 corners, bool has_face, vec3 ray) {
    Triangle t;
    t.start = transform * vec4(corners[0], 1.0);
    // Edges are taken in the mesh's frame, so a small triangle keeps its shape far from the view.
    t.u = mat3(transform) * (corners[1] - corners[0]);
    t.v = mat3(transform) * (corners[2] - corners[0]);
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

vec2 barycentrics_of(Triangle t, vec3 offset) {
    return vec2(dot(offset, t.dual_u), dot(offset, t.dual_v));
}

vec4 interpolate(Mesh mesh, uint first, uvec3 vertices, vec3 barycentrics) {
    vec4 sum = vec4(0.0);
    UNROLL_READS for (int i = 0; i < 3; i++, vertices = vertices.yzx, barycentrics = barycentrics.yzx) {
        sum += ARRAY(vec4_table, mesh.storage)[first + vertices.x] * barycentrics.x;
    }
    return sum;
}

#ifdef TEXTURED
#include "include/textures.glsl"
#include "include/texturing.glsl"
#endif

// Everything that is loaded for one triangle, and is the same for all its pixels.
struct Primitive {
    Mesh mesh;
    Material material;
    uint material_slot;
    mat4x3 transform;
    float handedness;
    bool is_simplified;
    uvec3 vertices;
    mat3 corners;
    mat3 normals; // along the world's axes, and not yet of unit length
};

Primitive load_primitive(uint view, Hit hit, Instance instance) {
    Primitive p;
    p.mesh = meshes[instance.mesh];
    p.material = materials[instance.material];
    p.material_slot = instance.material;
    p.transform = instance_transform(instance, view, scene.cell_size);
    p.handedness = (instance.flags & INSTANCE_MIRRORED) != 0 ? -1.0 : 1.0;
    p.is_simplified = hit.triangle >= p.mesh.own_triangles;
    p.vertices = ARRAY(uvec3_table, p.mesh.storage)[p.mesh.triangles + hit.triangle];
    mat3 linear = mat3(p.transform);
    // The matrix is normalised first, so that the cofactors of a very large or small scale stay in range.
    mat3 normal_matrix = cofactor(linear / max_of(abs(linear[0]) + abs(linear[1]) + abs(linear[2])));
    p.normals = mat3(0.0);
    p.corners = mat3(0.0);
    // Each corner is shifted in from the right, since indexing by `i` is slow where the loop is not unrolled.
    UNROLL_READS for (int i = 0; i < 3; i++, p.vertices = p.vertices.yzx) {
        vec3 normal = p.mesh.normals == NONE
            ? vec3(0.0)
            : ARRAY(vec3_table, p.mesh.storage)[p.mesh.normals + p.vertices.x];
        vec3 position = ARRAY(vec3_table, p.mesh.storage)[p.mesh.positions + p.vertices.x];
        p.corners = mat3(p.corners[1], p.corners[2], position);
        p.normals = mat3(p.normals[1], p.normals[2], normal_matrix * normal * p.handedness);
    }
    return p;
}

// A ray, and how the rays of the next pixel in x and in y differ from it in origin and in direction.
struct RayDifferential {
    vec3 origin;
    vec3 direction;
    mat2x3 origin_derivatives;
    mat2x3 direction_derivatives;
};

RayDifferential camera_ray(uint view, ivec2 pixel) {
    mat2x3 origin_derivatives = mat2x3(views[view].origin_dx, views[view].origin_dy);
    mat2x3 direction_derivatives = mat2x3(views[view].direction_dx, views[view].direction_dy);
    vec3 origin = ray_origin(view, vec2(pixel));
    vec3 direction = ray_direction(view, vec2(pixel));
    return RayDifferential(origin, direction, origin_derivatives, direction_derivatives);
}

// The surface where a ray meets the plane of a primitive.
Surface surface_along(uint view, RayDifferential ray, Primitive primitive) {
    Mesh mesh = primitive.mesh;
    Material material = primitive.material;
    mat4x3 transform = primitive.transform;
    uvec3 vertices = primitive.vertices;
    float handedness = primitive.handedness;

    vec3 origin = ray.origin;
    vec3 direction = ray.direction;
    bool has_face = mesh.corners == 3;
    Triangle t = make_triangle(transform, primitive.corners, has_face, direction);
    float approach = dot(direction, t.normal);
    approach = abs(approach) < 1e-12 ? -1e-12 : approach;

    Surface s;
    s.view_depth = dot(t.start - origin, t.normal) / approach;
    s.position = origin + direction * s.view_depth;
    vec2 exact = barycentrics_of(t, s.position - t.start);
    // A triangle without area has no barycentrics of its own.
    if (!is_below(exact.xyy, 1e30)) exact = vec2(1.0);
    vec3 barycentrics = vec3(1.0 - exact.x - exact.y, exact);
    if (any(lessThanEqual(barycentrics, vec3(-0.05)))) {
        // Snapping can give a sliver a pixel whose ray passes far outside it.
        barycentrics = clamp(barycentrics, 1e-6, 1.0);
        barycentrics /= barycentrics.x + barycentrics.y + barycentrics.z;
        s.position = t.start + t.u * barycentrics.y + t.v * barycentrics.z;
        s.view_depth = dot(s.position, raster_views[view].forward);
    }
    s.barycentrics = barycentrics;
    float tolerance = primitive.is_simplified ? raster_views[view].lod_tolerance : 0.0;
    s.detail_error = tolerance * (is_orthographic(view) ? 1.0 : s.view_depth);
    s.to_eye = -normalize(direction);

    vec3 outward = has_face ? t.normal * handedness : t.normal;
    float side = (material.flags & MATERIAL_DOUBLE_SIDED) != 0 && dot(direction, outward) > 0.0 ? -1.0 : 1.0;
    s.face_normal = outward * side;
    s.normal = outward;
    s.bulge = vec3(0.0);
    if (mesh.normals != NONE) {
        vec3 blended = vec3(0.0);
        vec3 inside = t.u * barycentrics.y + t.v * barycentrics.z;
        [[unroll]] for (int i = 0; i < 3; i++) {
            vec3 normal = normalize_or(primitive.normals[i], outward);
            blended += normal * barycentrics[i];
            vec3 from_corner = inside - (i == 0 ? vec3(0.0) : i == 1 ? t.u : t.v);
            s.bulge -= normal * side * (barycentrics[i] * min(dot(from_corner, normal * side), 0.0));
        }
        s.normal = normalize_or(blended, outward);
    }

    vec4 vertex_color =
        mesh.colors == NONE ? vec4(1.0) : clamp(interpolate(mesh, mesh.colors, vertices, barycentrics), 0.0, 1.0);
    s.is_unlit = is_unlit(material, mesh);
    s.albedo = material.albedo * vertex_color.rgb;
    s.alpha = material.alpha * vertex_color.a;
    s.metallic = material.metallic;
    s.roughness = material.roughness;
    s.occlusion = 1.0;
    s.emission = material.emission;

#ifdef TEXTURED
    // Transfer the differentials: slide each neighbouring ray along itself onto the triangle's plane.
    vec3 dx = ray.origin_derivatives[0] + ray.direction_derivatives[0] * s.view_depth;
    vec3 dy = ray.origin_derivatives[1] + ray.direction_derivatives[1] * s.view_depth;
    dx -= direction * (dot(dx, t.normal) / approach);
    dy -= direction * (dot(dy, t.normal) / approach);

    Texturing texturing;
    texturing.material = primitive.material_slot;
    texturing.textures = material.textures;
    vec2 barycentrics_dx = barycentrics_of(t, dx * views[view].footprint);
    vec2 barycentrics_dy = barycentrics_of(t, dy * views[view].footprint);
    texturing.barycentrics = mat3x2(barycentrics.yz, barycentrics_dx, barycentrics_dy);
    texturing.first_uvs = uv_corners(mesh, vertices, 0);
    texturing.second_uvs = uv_corners(mesh, vertices, 1);
    vec4 tangent = mesh.tangents == NONE ? vec4(0.0) : interpolate(mesh, mesh.tangents, vertices, barycentrics);
    tangent = vec4(mat3(transform) * tangent.xyz, tangent.w * handedness);
    texturing.frame = tangent_frame(texturing, tangent, t, s.normal) * side;
    apply_textures(texturing, s);
#ifdef EXTENDED
    apply_extensions(texturing, mat3(transform), s);
#endif
#else
    s.normal *= side;
#endif
    return s;
}

Surface surface_at(uint view, ivec2 pixel, Primitive primitive) {
    return surface_along(view, camera_ray(view, pixel), primitive);
}

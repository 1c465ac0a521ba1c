package dev.cloakroom.staging.s3;

import dev.cloakroom.common.s3.S3Settings;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.DeleteObjectsResponse;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Deletes the store's objects with all their versions, in as few requests as the server allows. */
final class ObjectDeleter {
    /** The most keys that S3 accepts in a deletion, and returns in a listing. */
    private static final int MAX_KEYS = 1_000;

    private static final int ID_LENGTH = 36;

    private final BucketClient bucket;
    private final S3Client s3;
    private final String name;
    private final String prefix;

    /** Set once a deletion has left a delete marker. Querying the bucket's versioning would need another permission. */
    private volatile boolean isVersioned;

    ObjectDeleter(BucketClient bucket, S3Client s3, S3Settings settings) {
        this.bucket = bucket;
        this.s3 = s3;
        this.name = settings.bucket();
        this.prefix = settings.prefix();
    }

    /** Deletes exactly these objects. */
    void delete(List<String> keys) throws IOException {
        deleteUnlessVersioned(keys);
        if (isVersioned) {
            ParallelRequests.forEach(keys, key -> deleteVersions(key, (prefix + key)::equals));
        }
    }

    /** Deletes everything that belongs to these payload ids: objects, pieces and unfinished uploads. */
    void deleteAllOf(NavigableSet<String> ids) throws IOException {
        Map<String, Long> objects = list(ids);
        // Uploads are aborted first. Otherwise one could be completed between the two steps.
        ParallelRequests.forEach(
                ids.stream().filter(id -> mayHaveUpload(id, objects)).toList(), bucket::abortAll);
        // An id is deleted even if it is not listed: after a crash, a delete marker may hide its object.
        deleteUnlessVersioned(Stream.concat(ids.stream(), objects.keySet().stream())
                .distinct()
                .toList());
        if (isVersioned) {
            ParallelRequests.forEach(List.copyOf(ids), id -> deleteVersions(id, any -> true));
        }
    }

    /** Looking for uploads takes a request for each id. A small object was written without one, unless an earlier attempt has left its flag. */
    private static boolean mayHaveUpload(String id, Map<String, Long> objects) {
        return objects.getOrDefault(id, Long.MAX_VALUE) >= S3Settings.MIN_PART_SIZE
                || objects.containsKey(id + PartWriter.UPLOAD_FLAG);
    }

    /**
     * Returns the sizes of the objects whose keys begin with one of the ids. Ids begin with a time, so those that are deleted together are usually in one page
     * of a listing. Pages without any are skipped.
     */
    private Map<String, Long> list(NavigableSet<String> ids) throws IOException {
        Map<String, Long> sizes = new HashMap<>();
        String last = "";
        for (String next = ids.ceiling(last); next != null; next = ids.ceiling(StringUtils.left(last, ID_LENGTH))) {
            // A listing starts after a key, so the id loses its last character.
            String start = ObjectUtils.max(last, StringUtils.chop(next));
            ListObjectsV2Response page = bucket.execute(() -> s3.listObjectsV2(request -> request.bucket(name)
                    .prefix(prefix + StringUtils.getCommonPrefix(StringUtils.chop(ids.first()), ids.last()))
                    .startAfter(prefix + start)
                    .maxKeys(Math.min(MAX_KEYS, 100 + ids.size()))));
            for (S3Object object : page.contents()) {
                last = object.key().substring(prefix.length());
                if (ids.contains(StringUtils.left(last, ID_LENGTH))) {
                    sizes.put(last, object.size());
                }
            }
            if (!Boolean.TRUE.equals(page.isTruncated())) {
                break;
            }
            if (last.compareTo(start) <= 0 || sizes.size() > BucketClient.MAX_ENTRIES) {
                throw new IOException("Bucket " + name + " cannot be reached: its listing does not end");
            }
        }
        return sizes;
    }

    private void deleteUnlessVersioned(List<String> keys) throws IOException {
        for (int from = 0; from < keys.size() && !isVersioned; from += MAX_KEYS) {
            List<String> batch = keys.subList(from, Math.min(from + MAX_KEYS, keys.size()));
            if (batch.size() == 1 || !tryBatch(batch)) {
                ParallelRequests.forEach(
                        batch,
                        key -> noteMarker(bucket.execute(() -> s3.deleteObject(
                                        request -> request.bucket(name).key(prefix + key)))
                                .deleteMarker()));
            }
        }
    }

    /** Returns false if the server refuses the batch, or has failed to delete an object. A single deletion then reports the cause. */
    private boolean tryBatch(List<String> keys) throws IOException {
        List<ObjectIdentifier> objects = keys.stream()
                .map(key -> ObjectIdentifier.builder().key(prefix + key).build())
                .toList();
        return bucket.execute(() -> {
            try {
                DeleteObjectsResponse response =
                        s3.deleteObjects(request -> request.bucket(name).delete(batch -> batch.objects(objects)));
                response.deleted().forEach(object -> noteMarker(object.deleteMarker()));
                return response.deleted().size() == keys.size();
            } catch (S3Exception e) {
                return false;
            }
        });
    }

    private void noteMarker(@Nullable Boolean isDeleteMarker) {
        if (Boolean.TRUE.equals(isDeleteMarker)) {
            isVersioned = true;
        }
    }

    private void deleteVersions(String start, Predicate<String> fullKeys) throws IOException {
        try {
            List<ObjectIdentifier> versions = bucket.execute(() -> BucketClient.bounded(
                    s3.listObjectVersionsPaginator(
                            request -> request.bucket(name).prefix(prefix + start)),
                    ObjectDeleter::versionsOn));
            ParallelRequests.forEach(
                    versions.stream()
                            .filter(version -> fullKeys.test(version.key()))
                            .toList(),
                    version -> bucket.execute(() -> s3.deleteObject(
                            request -> request.bucket(name).key(version.key()).versionId(version.versionId()))));
        } catch (IOException e) {
            throw new IOException(e.getMessage() + ". The bucket is versioned, so deleting needs s3:ListBucketVersions"
                    + " and s3:DeleteObjectVersion, and no object lock");
        }
    }

    private static List<ObjectIdentifier> versionsOn(ListObjectVersionsResponse page) {
        return Stream.concat(
                        page.versions().stream().map(version -> identifier(version.key(), version.versionId())),
                        page.deleteMarkers().stream().map(marker -> identifier(marker.key(), marker.versionId())))
                .toList();
    }

    private static ObjectIdentifier identifier(String key, String version) {
        return ObjectIdentifier.builder().key(key).versionId(version).build();
    }
}

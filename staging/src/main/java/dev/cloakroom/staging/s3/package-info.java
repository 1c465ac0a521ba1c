/** The store that keeps each payload as one object in an S3 bucket. */
@NullMarked
package dev.cloakroom.staging.s3;

import org.jspecify.annotations.NullMarked;

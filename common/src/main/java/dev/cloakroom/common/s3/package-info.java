/** Configures the S3 client for stores and outlets. */
@NullMarked
package dev.cloakroom.common.s3;

import org.jspecify.annotations.NullMarked;

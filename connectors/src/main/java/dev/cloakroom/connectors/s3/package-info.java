/** The outlet that delivers to an S3 bucket. */
@NullMarked
package dev.cloakroom.connectors.s3;

import org.jspecify.annotations.NullMarked;

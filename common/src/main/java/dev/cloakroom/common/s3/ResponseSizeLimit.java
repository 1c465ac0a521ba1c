package dev.cloakroom.common.s3;

import java.io.InputStream;
import java.util.Optional;
import org.apache.commons.io.input.ProxyInputStream;
import software.amazon.awssdk.core.exception.NonRetryableException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;

/** Limits the size of every response except object data, because the SDK parses listings and errors in memory. */
final class ResponseSizeLimit implements ExecutionInterceptor {
    /** A full page of a listing has about 400 KiB. */
    private static final int MAX_BYTES = 2 << 20;

    @Override
    public Optional<InputStream> modifyHttpResponseContent(
            Context.ModifyHttpResponse context, ExecutionAttributes attributes) {
        if (context.request() instanceof GetObjectRequest
                && context.httpResponse().isSuccessful()) {
            return context.responseBody();
        }
        return context.responseBody().map(body -> new ProxyInputStream(body) {
            private long size;

            @Override
            protected void afterRead(int count) {
                size += Math.max(count, 0);
                if (size > MAX_BYTES) {
                    throw NonRetryableException.create("its response is larger than " + (MAX_BYTES >> 20) + " MiB");
                }
            }
        });
    }
}

"""manyfolk"""
